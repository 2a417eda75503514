package dev.tutti.aeron.crypto;

import java.security.GeneralSecurityException;
import javax.crypto.KDF;
import javax.crypto.spec.HKDFParameterSpec;

/** HKDF with SHA-256 (RFC 5869). */
final class Hkdf {
  static final int SECRET_BYTES = 32;

  private Hkdf() {}

  static byte[] derive(byte[] keyMaterial, byte[] salt, byte[] info, int byteCount) {
    var inputs = HKDFParameterSpec.ofExtract().addIKM(keyMaterial).addSalt(salt);
    try {
      return KDF.getInstance("HKDF-SHA256").deriveData(inputs.thenExpand(info, byteCount));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM's security providers lack HKDF-SHA256", e);
    }
  }
}
