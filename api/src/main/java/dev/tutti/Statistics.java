package dev.tutti;

import java.time.Duration;

/**
 * The counters of a communicator, halo or route on this rank since its first {@code measure()},
 * including the plans, halos and routes created from it. The values are live, and any thread may
 * read them. Bytes that a rank sends to itself are not counted.
 *
 * <p>The pack, wait and unpack times correspond to SyncCopySend, SyncWait and SyncCopyRecv in the
 * Arcane simulation framework.
 */
public interface Statistics {
  long calls();

  long bytesSent();

  long bytesReceived();

  long bytesSentTo(int rank);

  long bytesReceivedFrom(int rank);

  /**
   * The time with at least one call pending, plus the time in codecs: the sum of the pack, wait and
   * unpack times.
   */
  Duration time();

  /** The time spent packing or encoding outgoing data. */
  Duration packTime();

  /** The time spent sending, receiving and waiting for other ranks. */
  Duration waitTime();

  /** The time spent unpacking, combining or decoding received data. */
  Duration unpackTime();

  /** A line of totals, and one for each rank that this one has exchanged bytes with. */
  @Override
  String toString();
}
