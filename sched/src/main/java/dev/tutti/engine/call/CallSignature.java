package dev.tutti.engine.call;

import dev.tutti.hash.Hashes;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What ranks must agree on about a call.
 *
 * <p>Its fingerprint travels in every message. The low bits are left for its {@link CallOrigin}.
 */
public final class CallSignature {

  private final long fingerprint;
  private final Supplier<String> description;
  private final @Nullable BatchContents batch;

  /**
   * Describes a call.
   *
   * @param hash of all that must agree, from {@link Hashes#mix}
   * @param description such as "allreduce(8 × INT32, SUM)"; asked for only when somebody reads it
   */
  public CallSignature(long hash, Supplier<String> description) {
    this(hash, description, null);
  }

  /** Describes a batch, or a single call if {@code batch} is null. */
  public CallSignature(long hash, Supplier<String> description, @Nullable BatchContents batch) {
    this.batch = batch;
    this.fingerprint = toTag(hash);
    this.description = description;
  }

  CallSignature combine(CallSignature part) {
    return new CallSignature(Hashes.mix(fingerprint, part.fingerprint), description);
  }

  public boolean isBatch() {
    return batch != null;
  }

  public long fingerprint(int origin) {
    return fingerprint | origin;
  }

  /** Clears the bits of {@code hash} that a fingerprint keeps for its {@link CallOrigin}. */
  public static long toTag(long hash) {
    return hash & ~CallOrigin.MASK;
  }

  public static boolean isSameCall(long one, long other) {
    return ((one ^ other) & ~CallOrigin.MASK) == 0;
  }

  /**
   * Returns the {@link BatchContents#computeDigests digests} of a batch; a single call has none.
   */
  public List<Long> computeBatchDigests(int peer) {
    return batch == null || peer < 0 ? List.of() : batch.computeDigests(peer);
  }

  /** Describes the first call of a batch that differs from {@code peer}'s, or else all of it. */
  public String describeAgainst(int peer, List<Long> peerDigests) {
    List<Long> digests = computeBatchDigests(peer);
    if (batch == null
        || digests.isEmpty()
        || peerDigests.isEmpty()
        || digests.equals(peerDigests)) {
      return toString();
    }
    int index = 0;
    while (index < Math.min(digests.size(), peerDigests.size())
        && digests.get(index).equals(peerDigests.get(index))) {
      index++;
    }
    return index < digests.size()
        ? "call %d of its batch is %s".formatted(index + 1, batch.describeCall(index, peer))
        : "its batch has no call " + (index + 1);
  }

  @Override
  public String toString() {
    return description.get();
  }
}
