package dev.tutti.trace;

import static dev.tutti.trace.OperationRecord.NEVER;
import static java.util.Comparator.comparingLong;

import com.google.gson.stream.JsonWriter;
import dev.tutti.schedule.Schedule;
import dev.tutti.show.model.DrawnStep;
import dev.tutti.show.render.TrackAllocator;
import dev.tutti.verify.StepId;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a job's trace as Chrome trace events. The slices of a thread must nest, so overlapping
 * operations get separate threads, as do steps that overlap an earlier step of their operation.
 */
final class ChromeTraceWriter {
  private record StepSlice(
      OperationRecord record,
      int operation,
      Schedule schedule,
      int step,
      long start,
      long end,
      @Nullable Long flow) {}

  /** The threads of one rank. */
  private static final class RankTracks {
    final TrackAllocator operations = new TrackAllocator();
    final List<StepSlice> overlapping = new ArrayList<>();
  }

  private final JobTrace trace;
  private final JsonWriter out;
  private final List<RankTracks> processes;
  private final int firstProcessId;
  private final int processCount;
  private long flowCount;

  private ChromeTraceWriter(
      JobTrace trace, JsonWriter out, int firstProcessId, int processCount, long flowCount) {
    this.trace = trace;
    this.out = out;
    this.firstProcessId = firstProcessId;
    this.processCount = processCount;
    this.flowCount = flowCount;
    processes = Stream.generate(RankTracks::new).limit(trace.ranks()).toList();
  }

  /** Each rank of each attempt is a process. */
  static void write(List<JobTrace> attempts, JsonWriter out) throws IOException {
    int processCount = attempts.stream().mapToInt(JobTrace::ranks).sum();
    // Perfetto reserves process 0 and thread 0 for the kernel's idle task.
    int nextProcessId = 1;
    long flowCount = 0;
    var operations = JobTrace.groupOperations(attempts).iterator();
    out.beginArray();
    for (JobTrace attempt : attempts) {
      var writer = new ChromeTraceWriter(attempt, out, nextProcessId, processCount, flowCount);
      writer.writeAttempt(operations.next());
      nextProcessId += attempt.ranks();
      flowCount = writer.flowCount;
    }
    out.endArray();
  }

  private void writeAttempt(List<TracedOperation> operations) throws IOException {
    record RecordWithFlows(
        TracedOperation operation, OperationRecord record, Map<StepId, Long> flows) {}
    List<RecordWithFlows> entries = new ArrayList<>();
    for (TracedOperation operation : operations) {
      Map<StepId, Long> flows = new HashMap<>();
      operation.forEachMessage((send, receive) -> {
        flows.put(send, ++flowCount);
        flows.put(receive, flowCount);
      });
      operation
          .records()
          .forEach(record -> entries.add(new RecordWithFlows(operation, record, flows)));
    }
    entries.sort(comparingLong(entry -> entry.record.start()));
    for (RecordWithFlows entry : entries) {
      writeOperation(entry.operation, entry.record, entry.flows);
    }
    for (int rank = 0; rank < trace.ranks(); rank++) {
      finishProcess(rank, processes.get(rank));
    }
  }

  private void writeOperation(
      TracedOperation operation, OperationRecord record, Map<StepId, Long> flows)
      throws IOException {
    RankTracks process = processes.get(record.rank());
    long end = trace.getEndTime(record);
    int track = process.operations.allocateTrack(record.start(), end);
    beginSlice("operation", record.call(), record.rank(), track, record.start(), end);
    out.name("operation").value(operation.number).name("context").value(record.label());
    if (record.getDetails().site() != null) {
      out.name("site").value(record.getDetails().site());
    }
    out.name("outcome")
        .value(record.failed() ? "failed" : record.end() == NEVER ? "never finished" : "done");
    out.endObject().endObject();

    List<StepSlice> slices = new ArrayList<>();
    for (int step = 0; step < record.stepCount(); step++) {
      if (record.stepStart(step) != NEVER) {
        long stepEnd = record.stepEnd(step) == NEVER ? end : record.stepEnd(step);
        Long flow = flows.get(new StepId(record.rank(), step));
        slices.add(
            new StepSlice(
                record,
                operation.number,
                operation.getSchedule(record.rank()),
                step,
                record.stepStart(step),
                stepEnd,
                flow));
      }
    }
    slices.sort(comparingLong(StepSlice::start));
    long busyUntil = NEVER;
    for (StepSlice slice : slices) {
      if (slice.start > busyUntil) {
        writeStep(slice, track);
        busyUntil = slice.end;
      } else {
        process.overlapping.add(slice);
      }
    }
  }

  private void finishProcess(int rank, RankTracks process) throws IOException {
    int operationTracks = process.operations.trackCount();
    var steps = new TrackAllocator();
    process.overlapping.sort(comparingLong(StepSlice::start));
    for (StepSlice slice : process.overlapping) {
      writeStep(slice, operationTracks + steps.allocateTrack(slice.start, slice.end));
    }
    writeMetadata(
        "process_name",
        rank,
        0,
        (processCount > trace.ranks() ? "attempt " + trace.attempt() + ", " : "") + "rank " + rank);
    for (int track = 0; track < operationTracks + steps.trackCount(); track++) {
      writeMetadata(
          "thread_name", rank, track, track < operationTracks ? "operations" : "overlapping steps");
    }
  }

  private void writeStep(StepSlice slice, int track) throws IOException {
    Schedule schedule = slice.schedule;
    int rank = slice.record.rank();
    beginSlice(
        "step",
        DrawnStep.formatName(
            schedule.getInstruction(slice.step).kind(), schedule.getInstruction(slice.step).peer()),
        rank,
        track,
        slice.start,
        slice.end);
    out.name("operation").value(slice.operation).name("step").value(slice.step);
    if (!schedule.getStepLabel(slice.step).isEmpty()) {
      out.name("call").value(schedule.getStepLabel(slice.step));
    }
    out.name("bytes").value(schedule.getInstruction(slice.step).bytes()).endObject().endObject();
    if (slice.flow != null) {
      beginEvent(
          schedule.getInstruction(slice.step).kind().isReceive() ? "f" : "s",
          "message",
          rank,
          track);
      out.name("cat").value("message").name("id").value(slice.flow).name("bp").value("e");
      out.name("ts").value(toMicros(trace.offset() + slice.start)).endObject();
    }
  }

  /** Leaves the event and its arguments open. */
  private void beginSlice(String category, String name, int rank, int track, long start, long end)
      throws IOException {
    beginEvent("X", name, rank, track);
    out.name("cat")
        .value(category)
        .name("ts")
        .value(toMicros(trace.offset() + start))
        .name("dur")
        .value(toMicros(end - start));
    out.name("args").beginObject();
  }

  private void writeMetadata(String metadataName, int rank, int track, String name)
      throws IOException {
    beginEvent("M", metadataName, rank, track);
    out.name("args").beginObject().name("name").value(name).endObject().endObject();
  }

  private void beginEvent(String phase, String name, int rank, int track) throws IOException {
    out.beginObject().name("ph").value(phase).name("name").value(name);
    out.name("pid")
        .value(firstProcessId + rank)
        .name("tid")
        .value(firstProcessId + rank + (long) track * processCount);
  }

  private static BigDecimal toMicros(long nanos) {
    return BigDecimal.valueOf(nanos, 3);
  }
}
