package dev.tutti.aeron.ipc;

import static dev.tutti.aeron.ipc.SharedIpcClient.getStreamId;
import static dev.tutti.shaded.aeron.CommonContext.IPC_CHANNEL;

import dev.tutti.aeron.common.FirstErrorHandler;
import dev.tutti.shaded.aeron.Image;
import dev.tutti.shaded.aeron.Publication;
import dev.tutti.shaded.aeron.Subscription;
import dev.tutti.shaded.agrona.concurrent.status.CountersReader;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Opens the Aeron logs between the ranks of a host. Up to {@link #MAX_PAIRED_RANKS} ranks have an
 * exclusive publication for each ordered pair, which needs no atomic instruction. More ranks have
 * one inbox each, so that neither memory nor polling grows with the number of pairs.
 */
public final class IpcChannels implements AutoCloseable {
  private static final int MAX_PAIRED_RANKS = 4;

  private final SharedIpcClient client;
  private final int rank;
  private final int[] localRanks;
  private final boolean paired;
  private final long inboxRequest;
  private final long[] pairRequests;
  private final Publication[] publications;
  private @Nullable Subscription inbox;
  private boolean closed;

  public IpcChannels(
      Path driverDirectory,
      int rank,
      int rankCount,
      int[] localRanks,
      FirstErrorHandler errorHandler) {
    this.rank = rank;
    this.localRanks = localRanks;
    paired = localRanks.length <= MAX_PAIRED_RANKS;
    pairRequests = new long[paired ? localRanks.length : 0];
    publications = new Publication[rankCount];
    client = SharedIpcClient.acquire(driverDirectory, errorHandler);
    try {
      synchronized (client) {
        inboxRequest = client.getAeron().asyncAddSubscription(IPC_CHANNEL, getStreamId(rank));
        for (int index = 0; index < pairRequests.length; index++) {
          if (localRanks[index] != rank) {
            pairRequests[index] =
                client
                    .getAeron()
                    .asyncAddExclusivePublication(IPC_CHANNEL, getStreamId(localRanks[index]));
          }
        }
      }
    } catch (RuntimeException e) {
      client.release();
      throw e;
    }
  }

  public static int computeLogCount(int localRankCount) {
    return localRankCount <= MAX_PAIRED_RANKS
        ? localRankCount * (localRankCount - 1)
        : localRankCount;
  }

  /** The number of publications, subscriptions and images that the driver announces on a host. */
  public static int computeRequestCount(int localRankCount) {
    return localRankCount * localRankCount + computeLogCount(localRankCount);
  }

  /** Polls the driver's responses, and returns whether all of this rank's logs are open. */
  public boolean pollOpened() {
    synchronized (client) {
      client.pollResponses();
      if (inbox == null) {
        inbox = client.getAeron().getSubscription(inboxRequest);
      }
      return (paired ? pollPairs() : pollInboxes())
          && getImages().length == computeLogCount(localRanks.length) / localRanks.length;
    }
  }

  private boolean pollPairs() {
    for (int index = 0; index < localRanks.length; index++) {
      int peer = localRanks[index];
      if (peer != rank && publications[peer] == null) {
        Publication opened = client.getAeron().getExclusivePublication(pairRequests[index]);
        if (opened == null) {
          return false;
        }
        publications[peer] = opened;
      }
    }
    return true;
  }

  private boolean pollInboxes() {
    List<Publication> inboxes = client.pollInboxes(localRanks);
    for (int index = 0; index < inboxes.size(); index++) {
      if (localRanks[index] != rank) {
        publications[localRanks[index]] = inboxes.get(index);
      }
    }
    return inboxes.size() == localRanks.length;
  }

  CountersReader getCounters() {
    return client.getAeron().countersReader();
  }

  int getLocalRankCount() {
    return localRanks.length;
  }

  /** Indexed by rank; null for the local rank and for ranks on other hosts. */
  Publication[] getPublications() {
    return publications;
  }

  Image[] getImages() {
    return inbox == null ? new Image[0] : inbox.images().toArray(new Image[0]);
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      client.release();
    }
  }
}
