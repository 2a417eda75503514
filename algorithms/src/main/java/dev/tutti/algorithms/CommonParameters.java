package dev.tutti.algorithms;

import dev.tutti.dsl.Parameter;

/** The parameters that several collectives share. */
final class CommonParameters {
  static final Parameter RADIX =
      new Parameter("radix", 2, 2, "the number of ranks or subtrees that combine in one round");

  /** For algorithms whose radix-2 form has a catalogue entry of its own. */
  static final Parameter WIDE_RADIX = RADIX.withValue(4);

  static final Parameter SEGMENT =
      new Parameter(
          "segment", 0, 0, "the size of a pipeline segment in bytes; 0 for a single segment");

  /** For algorithms that are useful only when pipelined. */
  static final Parameter SHORT_SEGMENT = SEGMENT.withValue(64 * 1024);

  private CommonParameters() {}
}
