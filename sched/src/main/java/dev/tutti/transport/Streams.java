package dev.tutti.transport;

import java.lang.foreign.MemorySegment;

/**
 * Reliable, ordered byte streams for large payloads: one from each rank to each of its peers. They
 * are unordered relative to frames. The transport opens and closes the connections that carry them,
 * which loses no byte, and reports a broken one by {@link Transport.Receiver#onUnreachable}.
 *
 * <p>No method blocks, and none keeps a reference to its segment, which may be on the heap.
 */
public interface Streams {
  /** The result of {@link #getMinMessageBytes} for a peer that no stream reaches. */
  long UNAVAILABLE = Long.MAX_VALUE;

  /** For a transport that sends everything in frames. */
  Streams NONE =
      new Streams() {
        @Override
        public long getMinMessageBytes(int peer) {
          return UNAVAILABLE;
        }

        @Override
        public boolean beginWriting(int peer) {
          throw createFailure(peer);
        }

        @Override
        public int write(int peer, MemorySegment source, boolean more) {
          throw createFailure(peer);
        }

        @Override
        public void endWriting(int peer) {
          throw createFailure(peer);
        }

        @Override
        public int read(int peer, MemorySegment target) {
          throw createFailure(peer);
        }

        private static IllegalStateException createFailure(int peer) {
          return new IllegalStateException("No stream reaches rank " + peer);
        }
      };

  /** The size from which a payload takes the stream: positive, constant, and equal at both ends. */
  long getMinMessageBytes(int peer);

  /**
   * Reserves a connection to {@code peer} until {@link #endWriting}. The number of connections is
   * bounded, so the caller must keep writing meanwhile.
   *
   * @return false if none is open yet, in which case the caller must retry or call {@link
   *     #endWriting}
   */
  boolean beginWriting(int peer);

  /**
   * Writes a prefix of {@code source}. The next call must offer at least the remaining bytes, with
   * the same values, since the transport may have encrypted some of them already.
   *
   * @param more whether more bytes follow at once, so that these may be held back for them
   * @return the number of bytes written, which is 0 under back pressure
   */
  int write(int peer, MemorySegment source, boolean more);

  /** Releases the connection to {@code peer}, which the transport may then close. */
  void endWriting(int peer);

  /**
   * Reads into a prefix of {@code target}, and changes no other byte of it.
   *
   * @return the number of bytes read, which is 0 if none has arrived
   */
  int read(int peer, MemorySegment target);
}
