package dev.tutti.engine.call;

/**
 * Where a call was made, in the low bits of its fingerprint. Neither field has to be equal on all
 * ranks, and 0 means unknown; they only expose calls of one signature that have paired up wrongly.
 *
 * <ul>
 *   <li>The <em>callback site</em> is that of a callback that made calls on this communicator
 *       earlier. A peer without that callback has made those calls in its body.
 *   <li>The <em>caller</em> tells a callback of one of the JDK's futures from other code. Such a
 *       callback cannot be given a context of its own, so its calls can race with others.
 * </ul>
 */
public final class CallOrigin {
  private static final int SITE_BITS = 14;
  private static final int CALLER_BITS = 10;

  static final int MASK = (1 << (SITE_BITS + CALLER_BITS)) - 1;

  private CallOrigin() {}

  /** The field for a site with this hash, which is never 0. */
  public static int encodeCallbackSite(long siteHash) {
    return 1 + Math.floorMod(siteHash, (1 << SITE_BITS) - 1);
  }

  /** The field for a caller that is in no callback of the JDK's futures. */
  public static int encodePlainCaller() {
    return 1 << SITE_BITS;
  }

  /** The field for a callback of the JDK's futures whose code has this hash. */
  public static int encodeForeignCaller(long codeHash) {
    return (2 + Math.floorMod(codeHash, (1 << CALLER_BITS) - 2)) << SITE_BITS;
  }

  public static int getCallbackSite(long fingerprint) {
    return (int) fingerprint & ((1 << SITE_BITS) - 1);
  }

  public static boolean callersDiffer(long fingerprint, long otherFingerprint) {
    int caller = ((int) fingerprint & MASK) >>> SITE_BITS;
    int otherCaller = ((int) otherFingerprint & MASK) >>> SITE_BITS;
    return caller != 0 && otherCaller != 0 && caller != otherCaller;
  }
}
