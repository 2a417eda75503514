package dev.tutti.aeron.tcp;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The reading end of an authenticated connection. */
final class InboundConnection {
  final int source;
  final TcpSocket socket;

  /** Orders the connections by their last read. */
  long lastUseIndex;

  private final @Nullable RecordReader recordReader;
  private boolean closeRequested;
  private long closeRequestedNs;

  InboundConnection(TcpSocket socket, StreamHello hello, boolean encrypted) {
    this.source = hello.source();
    this.socket = socket;
    recordReader = encrypted ? new RecordReader(socket, hello.opener()) : null;
  }

  int read(MemorySegment target) throws IOException {
    return recordReader == null ? socket.receive(target) : recordReader.read(target);
  }

  /** Whether there is something to read, as of the last poll. Throws as {@link #read} would. */
  boolean hasInput() throws IOException {
    return (recordReader != null && recordReader.hasBufferedInput())
        || (socket.readable && socket.hasInput());
  }

  /** Whether the end of the connection would cut a record short. */
  boolean hasPartialRecord() {
    return recordReader != null && recordReader.hasPartialRecord();
  }

  /** Asks the source to close the connection once it has written what it has queued. */
  void requestClose(long nowNs) throws IOException {
    closeRequested = socket.send(MemorySegment.ofArray(new byte[1]), false) > 0;
    closeRequestedNs = nowNs;
  }

  boolean isCloseRequested() {
    return closeRequested;
  }

  boolean wasCloseRequestedSince(long timeNs) {
    return closeRequested && closeRequestedNs - timeNs >= 0;
  }
}
