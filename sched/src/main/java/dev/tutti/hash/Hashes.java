package dev.tutti.hash;

/** Hash functions with the same result in every JVM, for context ids and call fingerprints. */
public final class Hashes {
  private Hashes() {}

  /** Combines {@code value} into {@code hash}. */
  public static long mix(long hash, long value) {
    long x = (hash ^ 0x9E3779B97F4A7C15L) * 0xBF58476D1CE4E5B9L + value;
    x = (x ^ x >>> 32) * 0x94D049BB133111EBL;
    x = (x ^ x >>> 29) * 0xD6E8FEB86659FD93L;
    return x ^ x >>> 32;
  }

  public static long mix(long hash, String text) {
    for (int i = 0; i < text.length(); i++) {
      hash = mix(hash, text.charAt(i));
    }
    return hash;
  }
}
