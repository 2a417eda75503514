package dev.tutti.bench.programs;

/** The generator of the NAS Parallel Benchmarks: x ← 5¹³ x mod 2⁴⁶. */
final class NasRandom {
  private static final long MULTIPLIER = 1_220_703_125;
  private static final long MASK = (1L << 46) - 1;

  private long state = 314_159_265;

  /** Starts after the first {@code skipCount} numbers. */
  NasRandom(long skipCount) {
    long power = MULTIPLIER;
    for (long bits = skipCount; bits > 0; bits >>= 1) {
      if ((bits & 1) == 1) {
        state = state * power & MASK;
      }
      power = power * power & MASK;
    }
  }

  double nextDouble() {
    state = state * MULTIPLIER & MASK;
    return (double) state * 0x1p-46;
  }
}
