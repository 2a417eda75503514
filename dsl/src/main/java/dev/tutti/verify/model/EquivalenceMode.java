package dev.tutti.verify.model;

/** How far a reduction may differ from the expected expression. */
public enum EquivalenceMode {
  /** The same tree, so that floats round in the same way. */
  EXACT,
  /** The same operands in the same order, grouped in any way. */
  REGROUP,
  /** The same operands in any order. */
  REORDER
}
