package dev.tutti.aeron.udp;

import dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads the socket, and passes on the datagrams that are authentic and well-formed. */
@SuppressWarnings("ByteBufferBackingArray") // The buffer comes from DatagramCipher.allocateBuffer.
final class DatagramReceiver {
  private final UdpSocket socket;
  private final @Nullable DatagramCipher cipher;
  private final DatagramValidator validator;
  private final LossInjector lossInjector;
  private final DatagramHandler handler;
  private final ByteBuffer buffer = DatagramCipher.allocateBuffer();
  private final MemorySegment memory = MemorySegment.ofArray(buffer.array());
  private final DataHeaderFlyweight datagram = new DataHeaderFlyweight();

  interface DatagramHandler {
    /** {@code datagram} has exactly the datagram's length, and is valid only during the call. */
    void onDatagram(int source, DataHeaderFlyweight datagram);
  }

  DatagramReceiver(
      UdpSocket socket,
      @Nullable DatagramCipher cipher,
      DatagramValidator validator,
      LossInjector lossInjector,
      DatagramHandler handler) {
    this.socket = socket;
    this.cipher = cipher;
    this.validator = validator;
    this.lossInjector = lossInjector;
    this.handler = handler;
  }

  /** Reads once, which may return several datagrams (GRO). Returns false if there was none. */
  boolean receive() {
    int end = socket.receive(memory);
    if (end == 0) {
      return false;
    }
    if (cipher == null) {
      dispatchPlaintext(end);
    } else {
      dispatchSealed(cipher, end);
    }
    return true;
  }

  private void dispatchPlaintext(int end) {
    for (int offset = 0; offset < end; ) {
      datagram.wrap(buffer.array(), offset, end - offset);
      int length = validator.getContiguousLength(datagram);
      datagram.wrap(buffer.array(), offset, length);
      dispatch(validator.findSource(datagram));
      offset += length;
    }
  }

  private void dispatchSealed(DatagramCipher cipher, int end) {
    int length;
    for (int offset = 0;
        (length = DatagramCipher.readPlaintextBytes(buffer, offset, end)) >= 0;
        offset += length + DatagramCipher.OVERHEAD_BYTES) {
      int source = cipher.open(buffer, offset, length);
      datagram.wrap(buffer.array(), offset + DatagramCipher.HEADER_BYTES, length);
      if (source >= 0 && validator.findSource(datagram) == source) {
        dispatch(source);
      }
    }
  }

  private void dispatch(int source) {
    if (source >= 0 && !lossInjector.shouldDrop()) {
      handler.onDatagram(source, datagram);
    }
  }
}
