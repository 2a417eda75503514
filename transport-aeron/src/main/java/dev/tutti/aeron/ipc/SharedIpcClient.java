package dev.tutti.aeron.ipc;

import static dev.tutti.shaded.aeron.CommonContext.IPC_CHANNEL;

import dev.tutti.aeron.common.EmbeddedMediaDriver;
import dev.tutti.aeron.common.FirstErrorHandler;
import dev.tutti.shaded.aeron.Aeron;
import dev.tutti.shaded.aeron.Publication;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A JVM's one client of a host's driver, which its ranks share. A client maps each log and keeps it
 * open, so a client for each of n thread ranks would need n² mappings and file descriptors. Lock it
 * to use {@link #getAeron}.
 */
final class SharedIpcClient {
  /** The unanswered requests of 256 clients must fit the driver's command buffer of 1 MiB. */
  private static final int MAX_PENDING_REQUESTS = 32;

  private static final Map<Path, SharedIpcClient> CLIENTS_BY_DIRECTORY = new HashMap<>();

  private final Path directory;
  private final Aeron aeron;
  private final List<Long> inboxRequests = new ArrayList<>();
  private final List<Publication> inboxes = new ArrayList<>();

  /** Guarded by {@link #CLIENTS_BY_DIRECTORY}. */
  private int referenceCount;

  private SharedIpcClient(Path directory, FirstErrorHandler errorHandler) {
    this.directory = directory;
    aeron = EmbeddedMediaDriver.connectClient(directory, errorHandler);
  }

  /** The client reports errors only during start-up, when one rank's error fails them all. */
  static SharedIpcClient acquire(Path directory, FirstErrorHandler errorHandler) {
    synchronized (CLIENTS_BY_DIRECTORY) {
      SharedIpcClient client = CLIENTS_BY_DIRECTORY.get(directory);
      if (client == null) {
        client = new SharedIpcClient(directory, errorHandler);
        CLIENTS_BY_DIRECTORY.put(directory, client);
      }
      client.referenceCount++;
      return client;
    }
  }

  static int getStreamId(int rank) {
    return rank + 1;
  }

  Aeron getAeron() {
    return aeron;
  }

  synchronized void pollResponses() {
    while (aeron.conductorAgentInvoker().invoke() > 0) {
      // The driver broadcasts its responses, so drain those for other clients too.
    }
  }

  /** Returns the thread-safe publications to the first of {@code localRanks}: all, in the end. */
  synchronized List<Publication> pollInboxes(int[] localRanks) {
    for (Publication opened;
        inboxes.size() < inboxRequests.size()
            && (opened = aeron.getPublication(inboxRequests.get(inboxes.size()))) != null; ) {
      inboxes.add(opened);
    }
    while (inboxRequests.size()
        < Math.min(localRanks.length, inboxes.size() + MAX_PENDING_REQUESTS)) {
      int streamId = getStreamId(localRanks[inboxRequests.size()]);
      inboxRequests.add(aeron.asyncAddPublication(IPC_CHANNEL, streamId));
    }
    return List.copyOf(inboxes);
  }

  /** The last call unmaps the logs. */
  void release() {
    synchronized (CLIENTS_BY_DIRECTORY) {
      if (--referenceCount > 0) {
        return;
      }
      CLIENTS_BY_DIRECTORY.remove(directory);
    }
    synchronized (this) {
      aeron.close();
    }
  }
}
