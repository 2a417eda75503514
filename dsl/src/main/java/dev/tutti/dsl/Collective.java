package dev.tutti.dsl;

import java.util.List;
import java.util.Locale;

/** The operations that algorithms implement. Each prints as its name in a SPEC. */
public enum Collective {
  BARRIER,
  BCAST,
  REDUCE,
  ALLREDUCE,
  SCAN,
  EXSCAN,
  GATHER,
  GATHERV,
  SCATTER,
  SCATTERV,
  ALLGATHER,
  ALLGATHERV,
  ALLTOALL,
  ALLTOALLV,
  ALLTOALLW,
  REDUCE_SCATTER,
  HALO,
  ROUTE;

  private final String label = name().toLowerCase(Locale.ROOT);

  /** Returns the collective with this name, ignoring letter case. */
  public static Collective named(String name) {
    for (Collective collective : values()) {
      if (collective.label.equalsIgnoreCase(name.strip())) {
        return collective;
      }
    }
    throw new IllegalArgumentException(
        "unknown collective '%s'; the collectives are %s".formatted(name, List.of(values())));
  }

  public boolean rooted() {
    return switch (this) {
      case BCAST, REDUCE, GATHER, GATHERV, SCATTER, SCATTERV -> true;
      default -> false;
    };
  }

  /** Whether its calls have an op. */
  public boolean reduces() {
    return switch (this) {
      case REDUCE, ALLREDUCE, SCAN, EXSCAN, REDUCE_SCATTER -> true;
      default -> false;
    };
  }

  /** Whether a {@link Call} fully describes it; halos and routes also need a {@link Pattern}. */
  public boolean dense() {
    return this != HALO && this != ROUTE;
  }

  /** Whether each block is bound to a slot of its own. */
  public boolean slotPerBlock() {
    return this == ALLTOALLV || this == ALLTOALLW;
  }

  /** Whether the input consists of one block per rank. */
  boolean splitsInput() {
    return switch (this) {
      case SCATTER, SCATTERV, REDUCE_SCATTER, ALLTOALL, ALLTOALLV, ALLTOALLW -> true;
      default -> false;
    };
  }

  /** Whether the output consists of one block per rank. */
  boolean splitsOutput() {
    return switch (this) {
      case GATHER, GATHERV, ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLV, ALLTOALLW -> true;
      default -> false;
    };
  }

  @Override
  public String toString() {
    return label;
  }
}
