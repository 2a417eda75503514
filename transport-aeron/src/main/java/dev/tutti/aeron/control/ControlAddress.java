package dev.tutti.aeron.control;

/**
 * What a rank publishes so that its control connection can be authenticated. Neither is secret.
 *
 * @param port where rank 0 listens; on another rank, the loopback port that it connects from if the
 *     job has one host, or else 0
 * @param publicKey its X25519 key, which is empty if the job has one host
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record ControlAddress(int port, byte[] publicKey) {
  public boolean isLoopbackOnly() {
    return publicKey.length == 0;
  }
}
