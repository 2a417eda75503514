package dev.tutti.aeron.udp;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * The remote peers of a rank, and the Aeron ids of the streams between them. Each ordered pair of
 * ranks has its own session id, and the ids also hold the job's id.
 */
public final class UdpPeers {
  private final int rank;
  private final int streamId;
  private final int firstSessionId;
  private final @Nullable UdpEndpointParameters[] parameters;

  public UdpPeers(long jobId, int rank, int rankCount) {
    this.rank = rank;
    streamId = (int) (jobId >>> Integer.SIZE);
    firstSessionId = (int) jobId;
    parameters = new UdpEndpointParameters[rankCount];
  }

  public void registerPeer(int peer, UdpEndpointParameters peerParameters) {
    parameters[peer] = peerParameters;
  }

  int getRank() {
    return rank;
  }

  int getRankCount() {
    return parameters.length;
  }

  boolean isPeer(int anyRank) {
    return anyRank >= 0 && anyRank < parameters.length && parameters[anyRank] != null;
  }

  UdpEndpointParameters getParameters(int peer) {
    return requireNonNull(parameters[peer]);
  }

  int getStreamId() {
    return streamId;
  }

  int getSessionId(int source, int destination) {
    return firstSessionId + (source << Short.SIZE) + destination;
  }

  int getSource(int sessionId) {
    return (sessionId - firstSessionId) >>> Short.SIZE;
  }

  int getDestination(int sessionId) {
    return (char) (sessionId - firstSessionId);
  }
}
