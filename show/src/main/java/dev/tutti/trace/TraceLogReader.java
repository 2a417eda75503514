package dev.tutti.trace;

import static dev.tutti.show.model.ScheduleCodec.readString;
import static dev.tutti.trace.OperationRecord.NEVER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tutti.show.model.ScheduleCodec;
import dev.tutti.show.model.SerializedSchedule;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;

/** Parses one rank's log. Times are nanoseconds since 1970, by that rank's clock. */
final class TraceLogReader {
  private record CallDefinition(
      String context, String call, byte flag, int scheduleIndex, int stepCount) {}

  private final Path file;
  private final ByteBuffer bytes;

  TraceLogReader(Path file) throws IOException {
    this.file = file;
    bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.nativeOrder());
    if (hasHeader() && (getVersion() < 1 || getVersion() > TraceLog.VERSION)) {
      throw new IOException(
          file
              + " has format version "
              + getVersion()
              + ", but this Tutti reads versions 1 to "
              + TraceLog.VERSION);
    }
  }

  /** Returns false if the rank was killed while it was creating the file. */
  boolean hasHeader() {
    return bytes.capacity() >= TraceLog.HEADER_BYTES
        && bytes.getInt(TraceLog.MAGIC_OFFSET) == TraceLog.MAGIC;
  }

  private int getVersion() {
    return bytes.getInt(TraceLog.VERSION_OFFSET);
  }

  /** Returns "" for a log of version 1. */
  String readHost() {
    int offset = Math.min(bytes.capacity(), TraceLog.hostOffset(rankCount()));
    return UTF_8.decode(bytes.slice(offset, bytes.capacity() - offset)).toString();
  }

  int rankCount() {
    return bytes.getInt(TraceLog.RANK_COUNT_OFFSET);
  }

  long operationCount() {
    return bytes.getLong(TraceLog.OPERATION_COUNT_OFFSET);
  }

  /** Returns the wall-clock time at which this rank's monotonic clock was 0. */
  long epoch() {
    return bytes.getLong(TraceLog.EPOCH_OFFSET);
  }

  /**
   * Adds {@code epoch} to all times. {@code scheduleIndexer} interns the schedules of all ranks.
   */
  List<OperationRecord> readRecords(
      int rank, long epoch, ToIntFunction<SerializedSchedule> scheduleIndexer) throws IOException {
    Map<Long, CallDefinition> definitions = new HashMap<>();
    Map<Integer, OperationRecord> records = new LinkedHashMap<>();
    long lastPage = bytes.getLong(TraceLog.PAGE_NUMBER_OFFSET);
    try {
      for (long page = Math.max(0, lastPage - 1); page <= lastPage; page++) {
        ByteBuffer in = bytes.duplicate().order(bytes.order());
        in.limit((int) bytes.getLong(TraceLog.pageEndOffset(page)))
            .position(TraceLog.pageStart(page, rankCount()));
        while (in.hasRemaining()) {
          byte kind = in.get();
          if (kind == TraceLog.DEFINITION) {
            definitions.put(in.getLong(), readDefinition(in, scheduleIndexer));
          } else {
            readEvent(kind, in, rank, epoch, definitions, records);
          }
        }
      }
    } catch (RuntimeException e) {
      throw new IOException(file + " is corrupt: " + e, e);
    }
    return new ArrayList<>(records.values());
  }

  private CallDefinition readDefinition(
      ByteBuffer in, ToIntFunction<SerializedSchedule> scheduleIndexer) {
    String context = readString(in);
    String call = readString(in);
    byte flag = in.get();
    SerializedSchedule schedule =
        getVersion() == 1 ? ScheduleCodec.readWithoutLabels(in) : ScheduleCodec.read(in);
    return new CallDefinition(
        context, call, flag, scheduleIndexer.applyAsInt(schedule), schedule.steps().size());
  }

  /** Skips an event whose operation's START record has been overwritten. */
  private static void readEvent(
      byte kind,
      ByteBuffer in,
      int rank,
      long epoch,
      Map<Long, CallDefinition> definitions,
      Map<Integer, OperationRecord> records) {
    int operationId = in.getInt();
    long time = epoch + in.getLong();
    OperationRecord record = records.get(operationId);
    switch (kind) {
      case TraceLog.START -> {
        long context = in.getLong();
        long sequence = in.getLong();
        CallDefinition definition = requireNonNull(definitions.get(in.getLong()));
        String label =
            definition.flag == TraceLog.POINT_TO_POINT
                ? definition.context
                : OperationRecord.formatLabel(definition.context, sequence);
        long[] times = new long[2 * definition.stepCount];
        Arrays.fill(times, NEVER);
        long start = record == null ? time : record.start();
        records.put(
            operationId,
            new OperationRecord(
                rank,
                context,
                sequence,
                label,
                definition.call,
                definition.scheduleIndex,
                start,
                NEVER,
                false,
                times,
                record != null
                    ? record.details()
                    : definition.flag == TraceLog.COLLECTIVE_WITHOUT_STEPS
                        ? CallDetails.NONE.withoutSteps()
                        : null));
      }
      case TraceLog.STEP_START, TraceLog.STEP_END -> {
        int step = in.getInt();
        if (record != null && record.stepCount() > 0) {
          record.times()[2 * step + (kind == TraceLog.STEP_END ? 1 : 0)] = time;
        }
      }
      case TraceLog.END, TraceLog.FAILURE ->
          records.computeIfPresent(
              operationId, (_, started) -> started.withEnd(time, kind == TraceLog.FAILURE));
      default -> {
        CallDetails details =
            readDetails(kind, in, record == null ? CallDetails.NONE : record.getDetails());
        records.computeIfPresent(
            operationId,
            (_, started) ->
                (kind == TraceLog.CANCELLATION ? started.withEnd(time, true) : started)
                    .withDetails(details));
      }
    }
  }

  private static CallDetails readDetails(byte kind, ByteBuffer in, CallDetails details) {
    return switch (kind) {
      case TraceLog.CANCELLATION -> details.withCancellation();
      case TraceLog.CALL_SITE -> details.withSite(readString(in));
      case TraceLog.FAILURE_MESSAGE -> details.withFailure(readString(in));
      case TraceLog.PROBED_RANK -> details.withProbedRank(in.getInt());
      default -> throw new IllegalStateException("unknown record kind " + kind);
    };
  }
}
