package dev.tutti.aeron.udp;

/**
 * Accepts each counter once, like IPsec's anti-replay window (RFC 6479). A counter that is too far
 * behind the highest is rejected, so that its datagram counts as lost.
 */
final class ReplayWindow {
  private static final int WORD_COUNT = 16;

  /** A counter this far behind the highest is always within the window. */
  static final int MIN_LENGTH = (WORD_COUNT - 1) * Long.SIZE;

  /** A ring with one bit for each recent counter. */
  private final long[] words = new long[WORD_COUNT];

  private long highestWordIndex;

  boolean isFresh(long counter) {
    long wordIndex = counter / Long.SIZE;
    return counter >= 0
        && (wordIndex > highestWordIndex
            || (highestWordIndex - wordIndex < WORD_COUNT
                && (words[(int) (wordIndex % WORD_COUNT)] & (1L << counter)) == 0));
  }

  /** {@code counter} must be fresh and authenticated: a forged one would move the window. */
  void record(long counter) {
    long wordIndex = counter / Long.SIZE;
    for (long i = Math.max(highestWordIndex, wordIndex - WORD_COUNT) + 1; i <= wordIndex; i++) {
      words[(int) (i % WORD_COUNT)] = 0;
    }
    highestWordIndex = Math.max(highestWordIndex, wordIndex);
    words[(int) (wordIndex % WORD_COUNT)] |= 1L << counter;
  }
}
