package dev.tutti.compile;

/** A dependency of a vertex on the earlier vertex with index {@code from}. */
public record DagEdge(int from, Reason reason) {
  /** The first three are data dependences; the others are explicit in the algorithm. */
  public enum Reason {
    READ_AFTER_WRITE,
    WRITE_AFTER_READ,
    WRITE_AFTER_WRITE,
    /** The algorithm declared the dependency. */
    AFTER,
    /** The vertex is a sink or fence, and {@code from} precedes it. */
    SINK,
    /** {@code from} is the most recent fence. */
    FENCE
  }
}
