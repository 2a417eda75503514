package dev.tutti.engine.call;

import dev.tutti.data.Span;
import dev.tutti.data.access.DataAccess;
import dev.tutti.kernel.ScalarType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The types of a call that has a span for each peer, as tags in a fingerprint's top bits. */
public final class PeerTypes implements PeerTags {
  private static final int TAG_SHIFT = Long.SIZE - ScalarType.TYPE_CODE_BITS;

  /** The code of an empty span, whose type does not matter. */
  private static final byte UNTYPED = 0;

  private final int[] peers;
  private final byte[] sentCodes;
  private final byte[] receivedCodes;

  /** {@code peers} are ranks of the communicator, in ascending order. The array is not copied. */
  public PeerTypes(int[] peers) {
    this.peers = peers;
    sentCodes = new byte[peers.length];
    receivedCodes = new byte[peers.length];
  }

  /** Records the types for {@code peers[index]}. */
  public void setTypes(int index, Span sent, Span received) {
    sentCodes[index] = encodeSpan(sent);
    receivedCodes[index] = encodeSpan(received);
  }

  /** Whether {@code received} can take the values of {@code sent} without reinterpreting them. */
  public static boolean areCompatible(Span sent, Span received) {
    return encodeSpan(sent) == encodeSpan(received);
  }

  @Override
  public long getSendTag(int peer) {
    return findTag(sentCodes, peer);
  }

  @Override
  public long getReceiveTag(int peer) {
    return findTag(receivedCodes, peer);
  }

  /** The bits of {@code fingerprint} that a tag can change. */
  public static long extractTag(long fingerprint) {
    return fingerprint >>> TAG_SHIFT << TAG_SHIFT;
  }

  public static String describeTag(long tag) {
    return DataAccess.describeTypeCode(tag >>> TAG_SHIFT);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PeerTypes that
        && Arrays.equals(peers, that.peers)
        && Arrays.equals(sentCodes, that.sentCodes)
        && Arrays.equals(receivedCodes, that.receivedCodes);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(sentCodes) + Arrays.hashCode(receivedCodes);
  }

  private long findTag(byte[] codes, int peer) {
    int index = Arrays.binarySearch(peers, peer);
    return index < 0 ? UNTYPED : (long) codes[index] << TAG_SHIFT;
  }

  private static byte encodeSpan(Span span) {
    return span.count() == 0 ? UNTYPED : (byte) DataAccess.encodeComponent(span.type());
  }
}
