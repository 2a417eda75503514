package dev.tutti.aeron.crypto;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * AES-128-GCM for the records of one direction. A record's counter selects both its nonce and its
 * key, which changes every 2^20 records to stay within GCM's limit on the data under one key.
 */
final class RecordCipher {
  static final int EPOCH_SHIFT = 20;

  private static final int KEY_BYTES = 16;
  private static final int NONCE_BYTES = 12;

  private final byte[] secret;
  private final Cipher cipher;
  private final ByteBuffer nonce = ByteBuffer.allocate(NONCE_BYTES);
  private long keyEpoch;
  private @Nullable SecretKeySpec key;

  RecordCipher(byte[] secret) {
    this.secret = secret;
    try {
      cipher = Cipher.getInstance("AES/GCM/NoPadding");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM's security providers lack AES-GCM", e);
    }
  }

  /** Returns the cipher, initialized for the record with this {@code counter}. */
  Cipher initialize(int mode, long counter) throws GeneralSecurityException {
    long epoch = counter >>> EPOCH_SHIFT;
    if (key == null || epoch != keyEpoch) {
      byte[] info = ByteBuffer.allocate(Long.BYTES).putLong(epoch).array();
      key = new SecretKeySpec(Hkdf.derive(secret, new byte[0], info, KEY_BYTES), "AES");
      keyEpoch = epoch;
    }
    nonce.putLong(NONCE_BYTES - Long.BYTES, counter);
    cipher.init(mode, key, new GCMParameterSpec(Sealer.TAG_BYTES * Byte.SIZE, nonce.array()));
    return cipher;
  }
}
