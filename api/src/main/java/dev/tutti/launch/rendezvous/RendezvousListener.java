package dev.tutti.launch.rendezvous;

/**
 * The process that accepts the other ranks' rendezvous connections.
 *
 * @param name identifies it in error messages
 * @param isThisProcess true on exactly one rank of the job
 */
public record RendezvousListener(String name, boolean isThisProcess) {
  public static RendezvousListener ofRankZero(int localRank) {
    return new RendezvousListener("rank 0", localRank == 0);
  }
}
