package dev.tutti.aeron.crypto;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import javax.crypto.KeyAgreement;

/** An X25519 key pair for one job. The private key never leaves this object. Thread-safe. */
public final class EphemeralKey {
  public static final int PUBLIC_KEY_BYTES = 32;

  private static final String ALGORITHM = "X25519";

  private final KeyPair pair;

  private EphemeralKey(KeyPair pair) {
    this.pair = pair;
  }

  public static EphemeralKey generate() {
    try {
      return new EphemeralKey(KeyPairGenerator.getInstance(ALGORITHM).generateKeyPair());
    } catch (GeneralSecurityException e) {
      throw createProviderFailure(e);
    }
  }

  /** In the encoding of RFC 7748, with which the X.509 encoding ends. */
  public byte[] getPublicKey() {
    byte[] encoded = pair.getPublic().getEncoded();
    return Arrays.copyOfRange(encoded, encoded.length - PUBLIC_KEY_BYTES, encoded.length);
  }

  /**
   * Returns a secret for {@link JobKeys} that only the owner of {@code peerKey} can also compute.
   *
   * @param salt equal on both ends; it should contain both public keys
   * @throws IllegalArgumentException if {@code peerKey} has the wrong length or a small order
   */
  public byte[] agree(byte[] peerKey, byte[] salt) {
    if (peerKey.length != PUBLIC_KEY_BYTES) {
      throw new IllegalArgumentException("Invalid X25519 key: length=" + peerKey.length);
    }
    byte[] encoded = pair.getPublic().getEncoded();
    System.arraycopy(peerKey, 0, encoded, encoded.length - PUBLIC_KEY_BYTES, PUBLIC_KEY_BYTES);
    try {
      var agreement = KeyAgreement.getInstance(ALGORITHM);
      agreement.init(pair.getPrivate());
      agreement.doPhase(
          KeyFactory.getInstance(ALGORITHM).generatePublic(new X509EncodedKeySpec(encoded)), true);
      byte[] info = "tutti key agreement".getBytes(US_ASCII);
      return Hkdf.derive(agreement.generateSecret(), salt, info, Hkdf.SECRET_BYTES);
    } catch (InvalidKeyException e) {
      throw new IllegalArgumentException("Invalid X25519 key: " + e.getMessage(), e);
    } catch (GeneralSecurityException e) {
      throw createProviderFailure(e);
    }
  }

  private static IllegalStateException createProviderFailure(GeneralSecurityException cause) {
    return new IllegalStateException("This JVM's security providers lack " + ALGORITHM, cause);
  }
}
