package dev.tutti.aeron.crypto;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;

/**
 * Verifies and decrypts the records of one {@link Sealer}. The caller rejects replays, by passing
 * each counter once. A rejected record still overwrites the output, which therefore must not be a
 * program's memory. Not thread-safe.
 */
public final class Opener {
  /** The result for a record that is forged, altered, or was sealed under another counter. */
  public static final int REJECTED = -1;

  private final RecordCipher cipher;

  Opener(byte[] secret) {
    cipher = new RecordCipher(secret);
  }

  /** Returns the length of the plaintext, or {@link #REJECTED}. It may decrypt in place. */
  public int open(
      long counter, byte[] input, int inputOffset, int length, byte[] output, int outputOffset) {
    if (length < Sealer.TAG_BYTES) {
      return REJECTED;
    }
    try {
      return cipher
          .initialize(Cipher.DECRYPT_MODE, counter)
          .doFinal(input, inputOffset, length, output, outputOffset);
    } catch (GeneralSecurityException e) {
      return reject(length, e);
    }
  }

  /** Opens the remaining bytes of {@code input}, and advances both positions unless it rejects. */
  public int open(long counter, ByteBuffer input, ByteBuffer output) {
    int length = input.remaining();
    if (length < Sealer.TAG_BYTES) {
      return REJECTED;
    }
    try {
      return cipher.initialize(Cipher.DECRYPT_MODE, counter).doFinal(input, output);
    } catch (GeneralSecurityException e) {
      return reject(length, e);
    }
  }

  private static int reject(int length, GeneralSecurityException cause) {
    if (cause instanceof AEADBadTagException) {
      return REJECTED;
    }
    throw new IllegalStateException("Cannot open a record: length=" + length, cause);
  }
}
