package dev.tutti.dsl;

/** A property that an algorithm declares, in addition to a correct result. */
public enum Trait {
  /** It reduces in the {@link CanonicalTree}, so a selection table may choose it for floats. */
  CANONICAL_TREE,

  /**
   * It only sends, receives and copies whole blocks of a gatherv, scatterv, alltoallv or alltoallw,
   * or whole messages of a route, whatever the counts. A batch can then join its messages, and one
   * compilation of an alltoallv, alltoallw or route is valid for all counts.
   */
  IGNORES_SIZES
}
