package dev.tutti.aeron.tcp;

import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.aeron.crypto.KeyPurpose;
import dev.tutti.aeron.crypto.Opener;
import dev.tutti.aeron.crypto.Sealer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The first bytes on a connection, which prove that its source belongs to the job.
 *
 * <pre>
 * source salt sealed(connectionIndex streamOffset token)
 * </pre>
 *
 * <p>The salt makes the connection's key fresh. The destination accepts each index once, which
 * rejects a replayed connection, and proves that it has the key by sending the token back.
 *
 * @param streamOffset how many bytes the source has written to earlier connections
 * @param opener opens the records that follow
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record StreamHello(
    int source, long connectionIndex, long streamOffset, byte[] token, Opener opener) {
  static final int TOKEN_BYTES = 16;

  private static final int SEALED_OFFSET = Integer.BYTES + JobKeys.SALT_BYTES;
  private static final int PLAINTEXT_BYTES = 2 * Long.BYTES + TOKEN_BYTES;
  static final int BYTES = SEALED_OFFSET + PLAINTEXT_BYTES + Sealer.TAG_BYTES;

  /** {@code sealer} must be new, and derived from {@code salt}. */
  static byte[] encode(
      int source,
      byte[] salt,
      Sealer sealer,
      long connectionIndex,
      long streamOffset,
      byte[] token) {
    byte[] hello = new byte[BYTES];
    ByteBuffer.wrap(hello)
        .putInt(source)
        .put(salt)
        .putLong(connectionIndex)
        .putLong(streamOffset)
        .put(token);
    var _ = sealer.seal(hello, SEALED_OFFSET, PLAINTEXT_BYTES, hello, SEALED_OFFSET);
    return hello;
  }

  /** Returns null unless a rank of this job has sealed {@code hello} for this rank. */
  static @Nullable StreamHello decode(byte[] hello, JobKeys keys, int rankCount) {
    int source = ByteBuffer.wrap(hello).getInt();
    if (source < 0 || source >= rankCount) {
      return null;
    }
    byte[] salt = Arrays.copyOfRange(hello, Integer.BYTES, SEALED_OFFSET);
    Opener opener = keys.createOpener(source, KeyPurpose.STREAM, salt);
    byte[] plaintext = new byte[PLAINTEXT_BYTES];
    if (opener.open(0, hello, SEALED_OFFSET, BYTES - SEALED_OFFSET, plaintext, 0)
        == Opener.REJECTED) {
      return null;
    }
    var fields = ByteBuffer.wrap(plaintext);
    byte[] token = Arrays.copyOfRange(plaintext, 2 * Long.BYTES, PLAINTEXT_BYTES);
    return new StreamHello(source, fields.getLong(), fields.getLong(), token, opener);
  }
}
