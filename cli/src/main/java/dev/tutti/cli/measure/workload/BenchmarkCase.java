package dev.tutti.cli.measure.workload;

import dev.tutti.dsl.Collective;
import java.util.Locale;

/**
 * The parameters of one measurement.
 *
 * @param bytes the size of the vector for bcast, reduce, allreduce and the scans, and of one block
 *     for the other collectives
 * @param detail the name of a {@link ReductionCase} if the pattern is {@code TYPED}; otherwise an
 *     algorithm spec to force, or empty
 */
public record BenchmarkCase(
    CallPattern pattern,
    Collective collective,
    CallMode mode,
    long bytes,
    BufferKind memory,
    String detail) {
  /** The sequence of calls, and the statistic that is reported. */
  public enum CallPattern {
    /** Identical calls, back to back. */
    STEADY,
    /** An alltoallv with skewed counts that change with every call. */
    SKEWED,
    /** 64 calls are started and then joined. The result is the time per call. */
    IN_FLIGHT,
    /** The time in {@code join} after a sleep of ten times the call's duration. */
    OVERLAP,
    /** A single call after ten idle milliseconds. */
    IDLE,
    /** The mean of the first hundred calls, with no warm-up. */
    FIRST,
    /** The 99th percentile of single calls. */
    P99,
    /** An allreduce of any type and op. */
    TYPED
  }

  /** Futures correspond to MPI's nonblocking calls, and plans to its persistent calls. */
  public enum CallMode {
    FUTURES,
    PLANS,
    /** Supported only by the other libraries. */
    BLOCKING
  }

  public enum BufferKind {
    ARRAYS,
    ALLOCATED
  }

  /** Rounds the size down to whole doubles. */
  public BenchmarkCase {
    bytes = collective == Collective.BARRIER ? 0 : bytes / Double.BYTES * Double.BYTES;
  }

  /** Returns the case of steady calls, as futures on arrays. */
  public static BenchmarkCase of(Collective collective, long bytes) {
    return new BenchmarkCase(
        CallPattern.STEADY, collective, CallMode.FUTURES, bytes, BufferKind.ARRAYS, "");
  }

  /** Parses the format of {@link #toString}. */
  public static BenchmarkCase parse(String text) {
    String[] fields = text.split(" ", -1);
    return new BenchmarkCase(
        parseEnum(CallPattern.class, fields[0]),
        parseEnum(Collective.class, fields[1]),
        parseEnum(CallMode.class, fields[2]),
        Long.parseLong(fields[3]),
        parseEnum(BufferKind.class, fields[4]),
        fields[5]);
  }

  public BenchmarkCase withPattern(CallPattern other) {
    return new BenchmarkCase(other, collective, mode, bytes, memory, detail);
  }

  public BenchmarkCase withMode(CallMode other) {
    return new BenchmarkCase(pattern, collective, other, bytes, memory, detail);
  }

  public BenchmarkCase withMemory(BufferKind other) {
    return new BenchmarkCase(pattern, collective, mode, bytes, other, detail);
  }

  public BenchmarkCase withSpec(String spec) {
    return new BenchmarkCase(pattern, collective, mode, bytes, memory, spec);
  }

  public BenchmarkCase withReduction(ReductionCase reduction) {
    return new BenchmarkCase(
        CallPattern.TYPED, collective, mode, bytes, memory, reduction.getName());
  }

  /** Returns the number of doubles in a block. */
  public int getElementCount() {
    return Math.toIntExact(bytes / Double.BYTES);
  }

  /** Returns six fields, separated by spaces. The last may be empty. */
  @Override
  public String toString() {
    return "%s %s %s %s %s "
            .formatted(pattern, collective, mode, bytes, memory)
            .toLowerCase(Locale.ROOT)
        + detail;
  }

  private static <E extends Enum<E>> E parseEnum(Class<E> type, String name) {
    return Enum.valueOf(type, name.toUpperCase(Locale.ROOT));
  }
}
