package dev.tutti.trace;

import static java.util.Objects.requireNonNull;

import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Step;
import dev.tutti.show.Picture;
import dev.tutti.show.access.PictureAccess;
import dev.tutti.show.model.SerializedSchedule;
import dev.tutti.trace.JobTrace.RankLog;
import dev.tutti.trace.OverviewBuilder.OverviewLimits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;

/** Stored samples, and traces of a chain broadcast over ranks 0, 1 and 2 with given times. */
public final class TraceFixtures {
  private static final OperandAddress DATA = new OperandAddress(0, 0);

  private static final List<SerializedSchedule> CHAIN =
      List.of(
          new SerializedSchedule(List.of(createSend(1)), 0, null),
          new SerializedSchedule(List.of(createReceive(0), createSend(2, 0)), 0, null),
          new SerializedSchedule(List.of(createReceive(1)), 0, null));

  private TraceFixtures() {}

  /** Ranks 1 and 2 start at 0, and the root at 1000. */
  static JobTrace createLateRootTrace() {
    return createTrace(
        1200,
        createRecord(0, 1000, 1010, 1000, 1010),
        createRecord(1, 0, 1070, 1050, 1060, 1060, 1070),
        createRecord(2, 0, 1120, 1110, 1120));
  }

  /**
   * Broadcast {@code i} starts at 2000 i. The root is 1000 late in the even ones, which are made at
   * Even.java:1. Rank 1 is 100 + i late in the odd ones, which are made at Odd.java:2.
   */
  static JobTrace createRepeatedTrace(int operationCount) {
    List<OperationRecord> records = new ArrayList<>();
    for (int i = 0; i < operationCount; i++) {
      boolean isEven = i % 2 == 0;
      long delay = 100L + i % 1000;
      List<OperationRecord> template =
          isEven
              ? createLateRootTrace().parts()
              : List.of(
                  createRecord(0, 0, 10, 0, 10),
                  createRecord(1, delay, delay + 20, delay, delay + 10, delay + 10, delay + 20),
                  createRecord(2, 0, delay + 40, delay + 30, delay + 40));
      for (OperationRecord record : template) {
        records.add(
            withCall(record.shiftTimes(2000L * i), i, "bcast")
                .withDetails(CallDetails.NONE.withSite(isEven ? "Even.java:1" : "Odd.java:2")));
      }
    }
    return createTrace(2000L * operationCount, records.toArray(OperationRecord[]::new));
  }

  /** Rank 0 has lost its records of the first half of 40 broadcasts. */
  static JobTrace createOverwrittenTrace() {
    JobTrace full = createRepeatedTrace(40);
    var retained = full.parts().stream().filter(r -> r.rank() > 0 || r.sequence() >= 20).toList();
    var logs = List.of(new RankLog("", 20), new RankLog("", 0), new RankLog("", 0));
    return new JobTrace(3, full.end(), 20, List.of(), CHAIN, retained, 0, 0, logs);
  }

  public static Picture renderRepeatedTrace(int operationCount) {
    return render(createRepeatedTrace(operationCount));
  }

  /** Ten broadcasts run concurrently, and the root is 1000 late in each. */
  public static Picture renderConcurrentTrace() {
    List<OperationRecord> records = new ArrayList<>();
    for (int sequence = 0; sequence < 10; sequence++) {
      for (OperationRecord record : createLateRootTrace().parts()) {
        records.add(withCall(record, sequence, "bcast"));
      }
    }
    return render(createTrace(1200, records.toArray(OperationRecord[]::new)));
  }

  public static Picture renderOverwrittenTrace() {
    return render(createOverwrittenTrace());
  }

  /** The first attempt has 2 broadcasts, and the second has 4. */
  public static Picture renderTwoAttempts() {
    JobTrace second = createRepeatedTrace(4);
    return render(
        createRepeatedTrace(2),
        new JobTrace(3, second.end(), 0, List.of(), CHAIN, second.parts(), 1, 5000, null));
  }

  /** Only 4 of 40 broadcasts fit into the overview's limit on steps. */
  public static Picture renderTraceBeyondLimits() {
    JobTrace trace = createRepeatedTrace(40);
    var builder =
        new OverviewBuilder(trace, trace.groupOperations(1), new OverviewLimits(30, 100, 16));
    return PictureAccess.createPicture(List.of(builder.build("run.json", Map.of())));
  }

  /**
   * Assembles the logs of a real job: four ranks on two hosts, whose monotonic clocks differ. Rank
   * 2 is late in 30 allreduces, a batch follows, and then rank 3 sends a message that nothing
   * receives and skips a barrier.
   */
  public static Path assembleTraceOfTwoHosts(Path directory) throws IOException {
    return assembleSample(directory, 2, 4);
  }

  static Path assembleSample(Path directory, int version, int rankCount) throws IOException {
    Path trace = directory.resolve("assembled.json");
    Files.createDirectories(TraceAssembler.getLogDirectory(trace));
    for (int rank = 0; rank < rankCount; rank++) {
      Path log = copySample(directory, "log-v" + version + "-rank-" + rank + ".gz");
      Files.move(log, TraceAssembler.getLogFile(trace, rank, 0));
    }
    TraceAssembler.snapshot(trace);
    return trace;
  }

  /** Decompresses a sample whose name ends with ".gz". */
  public static Path copySample(Path directory, String name) throws IOException {
    Path copy = directory.resolve(name);
    try (InputStream in = requireNonNull(TraceFixtures.class.getResourceAsStream(name), name)) {
      Files.copy(
          name.endsWith(".gz") ? new GZIPInputStream(in) : in,
          copy,
          StandardCopyOption.REPLACE_EXISTING);
    }
    return copy;
  }

  static Picture render(JobTrace... attempts) {
    return new TraceRenderer(List.of(attempts), "run.json").renderJob();
  }

  static OperationRecord withCall(OperationRecord r, long sequence, String call) {
    String label = OperationRecord.formatLabel("communicator world", sequence);
    return new OperationRecord(
        r.rank(),
        r.context(),
        sequence,
        label,
        call,
        r.share(),
        r.start(),
        r.end(),
        r.failed(),
        r.times(),
        r.details());
  }

  static JobTrace createTrace(long end, OperationRecord... records) {
    return new JobTrace(3, end, 0, List.of(), CHAIN, List.of(records), 0, 0, null);
  }

  static OperationRecord createRecord(int rank, long start, long end, long... stepTimes) {
    return new OperationRecord(
        rank,
        7,
        0,
        "communicator world, call 1",
        "bcast",
        rank,
        start,
        end,
        false,
        stepTimes,
        null);
  }

  private static Step createSend(int to, Integer... after) {
    return new Step(
        Opcode.SEND,
        to,
        0,
        8,
        OperandAddress.WIRE,
        DATA,
        OperandAddress.NONE,
        0,
        null,
        Step.UNGATED,
        List.of(after));
  }

  private static Step createReceive(int from) {
    return new Step(
        Opcode.RECEIVE,
        from,
        0,
        8,
        DATA,
        OperandAddress.WIRE,
        OperandAddress.NONE,
        0,
        null,
        Step.UNGATED,
        List.of());
  }
}
