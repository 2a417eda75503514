package dev.tutti.aeron.crypto;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;

/**
 * Encrypts and authenticates the records that one rank sends to another. It numbers them from 0,
 * and uses that counter as the nonce, so no nonce repeats. Not thread-safe.
 */
public final class Sealer {
  /** How much longer a sealed record is than its plaintext. */
  public static final int TAG_BYTES = 16;

  private final RecordCipher cipher;
  private long nextCounter;

  Sealer(byte[] secret) {
    cipher = new RecordCipher(secret);
  }

  /** The counter of the next record, which the {@link Opener} needs. */
  public long getNextCounter() {
    return nextCounter;
  }

  /** Returns the length of the sealed record: {@code length + TAG_BYTES}. */
  public int seal(byte[] input, int inputOffset, int length, byte[] output, int outputOffset) {
    try {
      return startRecord().doFinal(input, inputOffset, length, output, outputOffset);
    } catch (GeneralSecurityException e) {
      throw createFailure(length, e);
    }
  }

  /** Seals the remaining bytes of {@code input}, and advances both positions. */
  public int seal(ByteBuffer input, ByteBuffer output) {
    try {
      return startRecord().doFinal(input, output);
    } catch (GeneralSecurityException e) {
      throw createFailure(input.remaining(), e);
    }
  }

  private Cipher startRecord() throws GeneralSecurityException {
    return cipher.initialize(Cipher.ENCRYPT_MODE, nextCounter++);
  }

  private static IllegalStateException createFailure(int length, GeneralSecurityException cause) {
    return new IllegalStateException("Cannot seal a record: length=" + length, cause);
  }
}
