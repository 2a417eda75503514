package dev.tutti.aeron.crypto;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.BitSet;

/**
 * Derives one rank's keys from a secret that it shares with its peers: one key for each source,
 * destination, purpose and salt. Nothing is derived until it is requested. Thread-safe.
 */
public final class JobKeys {
  public static final int SECRET_BYTES = Hkdf.SECRET_BYTES;
  public static final int SALT_BYTES = 16;

  private static final byte[] NO_SALT = {};
  private static final int PURPOSE_COUNT = KeyPurpose.values().length;

  private final int rank;
  private final byte[] secret;
  private final boolean encrypting;
  private final BitSet unsaltedSealers = new BitSet();

  /** {@code secret} must be random, and used for one job only. */
  public JobKeys(int rank, byte[] secret, boolean encrypting) {
    this.rank = rank;
    this.secret = secret.clone();
    this.encrypting = encrypting;
  }

  public static byte[] generateRandomBytes(int byteCount) {
    byte[] bytes = new byte[byteCount];
    new SecureRandom().nextBytes(bytes);
    return bytes;
  }

  /** False under {@code --encryption off}. The keys exist either way, for handshakes. */
  public boolean isEncrypting() {
    return encrypting;
  }

  /** The same on all ranks. It tells this job's packets from another's, and is not secret. */
  public long deriveJobId() {
    byte[] info = "tutti job id".getBytes(US_ASCII);
    return ByteBuffer.wrap(Hkdf.derive(secret, NO_SALT, info, Long.BYTES)).getLong();
  }

  /**
   * Returns the only sealer of the records to {@code peer} for {@code purpose}.
   *
   * @throws IllegalStateException on a second call, since that sealer would repeat nonces
   */
  @SuppressWarnings("EnumOrdinal") // An index that never leaves this object.
  public synchronized Sealer createSealer(int peer, KeyPurpose purpose) {
    int index = peer * PURPOSE_COUNT + purpose.ordinal();
    if (unsaltedSealers.get(index)) {
      throw new IllegalStateException(
          "A second sealer would repeat nonces: peer=" + peer + ", purpose=" + purpose);
    }
    unsaltedSealers.set(index);
    return new Sealer(deriveSecret(rank, peer, purpose, NO_SALT));
  }

  /**
   * Returns a sealer for one connection.
   *
   * @param salt must contain {@link #SALT_BYTES} random bytes that this rank generated for it
   */
  public Sealer createSealer(int peer, KeyPurpose purpose, byte[] salt) {
    if (salt.length < SALT_BYTES) {
      throw new IllegalArgumentException(
          "The salt is too short: length=" + salt.length + ", minLength=" + SALT_BYTES);
    }
    return new Sealer(deriveSecret(rank, peer, purpose, salt));
  }

  public Opener createOpener(int peer, KeyPurpose purpose) {
    return createOpener(peer, purpose, NO_SALT);
  }

  /**
   * To reject the replay of a whole connection, {@code salt} must have random bytes of this rank.
   */
  public Opener createOpener(int peer, KeyPurpose purpose, byte[] salt) {
    return new Opener(deriveSecret(peer, rank, purpose, salt));
  }

  private byte[] deriveSecret(int source, int destination, KeyPurpose purpose, byte[] salt) {
    String info =
        String.join(
            " ", "tutti", purpose.name(), Integer.toString(source), Integer.toString(destination));
    return Hkdf.derive(secret, salt, info.getBytes(US_ASCII), SECRET_BYTES);
  }
}
