package dev.tutti.aeron.tcp;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.tutti.aeron.common.NativeSockets;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Finds the readable sockets among many, in one system call. */
final class SocketPoller {
  private static final short POLLIN = 1;

  // The layout of struct pollfd.
  private static final long ENTRY_BYTES = 8;
  private static final long EVENTS_OFFSET = 4;
  private static final long RETURNED_EVENTS_OFFSET = 6;

  private final NativeSockets sockets;
  private final List<TcpSocket> added = new ArrayList<>();
  private MemorySegment entries = MemorySegment.NULL;

  SocketPoller(NativeSockets sockets) {
    this.sockets = sockets;
  }

  /** Includes {@code socket} in the next poll. */
  void add(TcpSocket socket) {
    added.add(socket);
  }

  /** Sets {@link TcpSocket#readable} of each added socket. An error counts as readable. */
  void poll() {
    int count = added.size();
    if (entries.byteSize() < count * ENTRY_BYTES) {
      entries = MemorySegment.ofArray(new long[2 * count]);
    }
    for (int i = 0; i < count; i++) {
      entries.set(JAVA_INT, i * ENTRY_BYTES, added.get(i).getDescriptor());
      entries.set(JAVA_SHORT, i * ENTRY_BYTES + EVENTS_OFFSET, POLLIN);
    }
    boolean anyReadable = sockets.poll(entries, count) > 0;
    for (int i = 0; i < count; i++) {
      added.get(i).readable =
          anyReadable && entries.get(JAVA_SHORT, i * ENTRY_BYTES + RETURNED_EVENTS_OFFSET) != 0;
    }
    added.clear();
  }
}
