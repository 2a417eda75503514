package dev.tutti.verify.model;

import java.util.List;

/**
 * The steps through which some bytes reached their location. Instances share their sources, so they
 * form a DAG and are compared by identity.
 */
public final class Provenance {
  public static final int NO_STEP = -1;

  private final int rank;
  private final int stepIndex;
  private final List<Provenance> sources;

  public Provenance(int rank, int stepIndex, Provenance... sources) {
    this.rank = rank;
    this.stepIndex = stepIndex;
    this.sources = List.of(sources);
  }

  public int rank() {
    return rank;
  }

  /** The step that last handled the bytes, or {@link #NO_STEP} for an input. */
  public int stepIndex() {
    return stepIndex;
  }

  /** None for an input, one for a move, and left and right for a reduction. */
  public List<Provenance> sources() {
    return sources;
  }
}
