package dev.tutti.engine.wire;

/**
 * The bounds and thresholds of an engine; the same on every rank.
 *
 * @param creditBytes how many unconsumed bytes one peer may send eagerly
 * @param eagerBytes the largest message that is sent without a rendezvous
 * @param singleCopyBytes the shortest message that a receiver reads from the sender's memory
 * @param streamChunkBytes how much of a stream is reduced at a time, or staged for a system call
 * @param maxOperations how many may be pending at once
 * @param stallReportNs how long an operation makes no progress before that is reported
 * @param firstSequence where call numbers start, so that tests can reach their wrap
 */
public record EngineLimits(
    long creditBytes,
    long eagerBytes,
    long singleCopyBytes,
    int streamChunkBytes,
    int maxOperations,
    long stallReportNs,
    long firstSequence) {
  private static final long MAX_UNEXPECTED_BYTES = 32 << 20;

  /** The shortest message that a rank of the same JVM reads from the sender's array. */
  public long getMinArrayReadBytes() {
    return 4 * singleCopyBytes;
  }

  /** The same for a view, which costs more to read. */
  public long getMinViewReadBytes() {
    return 8 * singleCopyBytes;
  }

  /** A view with shorter runs is packed by its sender, in whose cache they are. */
  public long getMinViewRunBytes() {
    return Math.ceilDiv(singleCopyBytes, 32);
  }

  public static EngineLimits forJob(int rankCount, long stallReportNs) {
    long credit = Math.clamp(MAX_UNEXPECTED_BYTES / rankCount, 4 << 10, 1 << 20);
    return new EngineLimits(credit, credit / 4, 32 << 10, 128 << 10, 250_000, stallReportNs, 0);
  }
}
