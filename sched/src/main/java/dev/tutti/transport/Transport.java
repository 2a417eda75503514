package dev.tutti.transport;

/**
 * Carries frames and control messages between the ranks of a job. Ranks are those of the whole job.
 *
 * <p><em>Frames</em> are the fast path: reliable, ordered per pair of ranks, and read and written
 * in the transport's own buffers. <em>Control messages</em> are the slow path, for shutdown and
 * failures: reliable, ordered per pair, never back pressured, and unordered relative to frames.
 * Rank 0 relays them, so what it sends in response to one follows that source's earlier ones.
 *
 * <p>The engine calls every method except {@link #getSharedMemory} under its lock, from whichever
 * thread holds it. Only {@link #close} blocks.
 */
public interface Transport extends AutoCloseable {
  /** The destination of a control message for all other ranks. */
  int ALL_RANKS = -1;

  int getRank();

  int getRankCount();

  /** Ranks with the same host index share memory. Hosts are numbered from 0, by lowest rank. */
  int getHostIndex(int rank);

  /** Whether this host runs more ranks than it has cores, so that waiting must yield at once. */
  boolean isOversubscribed();

  /** The largest frame to send to this peer: constant, and at least 256 bytes. */
  int getMaxFrameBytes(int peer);

  /**
   * Reserves a frame for {@code peer}. The caller owns it until {@link #commit}, which must be the
   * next call.
   *
   * @return its native address, aligned to 8 bytes; or 0 under back pressure, or if the channel is
   *     not open yet
   */
  long claim(int peer, int byteCount);

  /**
   * Sends the claimed frame.
   *
   * @param more whether the next call claims another frame for the same peer, so that the two may
   *     be batched. If that claim fails, this frame is sent alone.
   * @return false under back pressure, in which case the claim is cancelled
   */
  boolean commit(boolean more);

  /**
   * Delivers at most one frame from each peer, and does the work that cannot wait, such as
   * receiving datagrams. {@code receiver} may claim and commit frames during the call.
   *
   * @return the number of frames delivered
   */
  int poll(Receiver receiver);

  /**
   * Delivers control messages and lost-rank events, and does periodic maintenance. Called every few
   * microseconds during a long wait, and otherwise every few milliseconds.
   *
   * @return the work count, which is 0 if there was nothing to do
   */
  int maintain(Receiver receiver, long nowNs);

  /** Sends to another rank, or to {@link #ALL_RANKS}. Messages to lost ranks are dropped. */
  void sendControlMessage(int peer, byte[] message);

  /** The streams that carry large payloads, to the peers that they reach. */
  default Streams getStreams() {
    return Streams.NONE;
  }

  /**
   * Sends a control message that ends the job to all other ranks. It may be dropped for ranks that
   * have been told of another abort, or of a lost rank.
   */
  default void broadcastAbort(byte[] message) {
    sendControlMessage(ALL_RANKS, message);
  }

  /** The memory that this rank shares with its host. */
  SharedMemory getSharedMemory();

  /**
   * Flushes the queued control messages, then releases every thread, socket and file. Ranks that
   * are still open see this rank as lost, after its last control message.
   */
  @Override
  void close();

  /**
   * Called on the thread that calls {@code poll} or {@code maintain}. Its methods must not throw.
   */
  interface Receiver {
    /** The transport owns the frame, which is aligned to 8 bytes and valid only during the call. */
    void onFrame(int source, long address, int byteCount);

    void onControlMessage(int source, byte[] message);

    /** The stream from {@code source} has bytes to read. Repeated until they have been read. */
    void onStreamReadable(int source);

    /**
     * {@code rank} has exited or is disconnected. It is the local rank if this transport failed.
     * After the first lost rank or abort, only rank 0 is sure to be told of other lost ranks.
     */
    void onRankLost(int rank, String reason);

    /** The rank is alive, but the network does not reach it. The reason names both hosts. */
    void onUnreachable(int rank, String reason);
  }
}
