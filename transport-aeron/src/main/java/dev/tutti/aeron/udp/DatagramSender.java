package dev.tutti.aeron.udp;

import dev.tutti.shaded.agrona.BufferUtil;
import dev.tutti.shaded.agrona.DirectBuffer;
import dev.tutti.shaded.agrona.UnsafeApi;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts datagrams if the job does, and sends them. Datagrams that are consecutive in memory form
 * a batch, which takes one system call. The kernel or the NIC segments it (GSO), so all but its
 * last datagram must have the full length.
 */
@SuppressWarnings("ByteBufferBackingArray") // The buffer comes from DatagramCipher.allocateBuffer.
final class DatagramSender {
  /** Linux's limits for one call. */
  private static final int MAX_BATCH_DATAGRAMS = 64;

  private static final int MAX_BATCH_BYTES = 65_000;

  private static final MemorySegment NATIVE_MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private final UdpSocket socket;
  private final UdpPeers peers;
  private final @Nullable DatagramCipher cipher;
  private final ByteBuffer sealed = DatagramCipher.allocateBuffer();
  private final MemorySegment sealedMemory = MemorySegment.ofArray(sealed.array());

  private int batchPeer;
  private long batchAddress;
  private int batchBytes;
  private int batchDatagramCount;

  DatagramSender(UdpSocket socket, UdpPeers peers, @Nullable DatagramCipher cipher) {
    this.socket = socket;
    this.peers = peers;
    this.cipher = cipher;
  }

  /** How much longer a datagram is on the wire. */
  int getOverheadBytes() {
    return cipher == null ? 0 : DatagramCipher.OVERHEAD_BYTES;
  }

  /** Sends the batch, and then {@code frame}, which must be in native memory. */
  void sendFrame(int peer, DirectBuffer frame) {
    addDatagram(peer, frame.addressOffset(), frame.capacity());
    flush();
  }

  /** Appends a datagram to the batch. Its memory must not change until {@link #flush}. */
  void addDatagram(int peer, long address, int byteCount) {
    if (batchDatagramCount > 0 && !canAppend(peer, address, byteCount)) {
      flush();
    }
    if (batchDatagramCount++ == 0) {
      batchPeer = peer;
      batchAddress = address;
    }
    batchBytes += byteCount;
  }

  private boolean canAppend(int peer, long address, int byteCount) {
    int overheadBytes = (batchDatagramCount + 1) * getOverheadBytes();
    return peer == batchPeer
        && address == batchAddress + batchBytes
        && batchBytes == batchDatagramCount * peers.getParameters(peer).datagramBytes()
        && batchDatagramCount < MAX_BATCH_DATAGRAMS
        && batchBytes + byteCount + overheadBytes <= MAX_BATCH_BYTES;
  }

  /** Sends the batch, if there is one. */
  void flush() {
    int byteCount = batchBytes;
    if (byteCount == 0) {
      return;
    }
    batchBytes = 0;
    batchDatagramCount = 0;
    int datagramBytes = peers.getParameters(batchPeer).datagramBytes();
    if (cipher == null) {
      socket.send(batchPeer, NATIVE_MEMORY, batchAddress, byteCount, datagramBytes);
    } else {
      sendSealed(cipher, byteCount, datagramBytes);
    }
  }

  private void sendSealed(DatagramCipher cipher, int byteCount, int datagramBytes) {
    int sealedBytes = 0;
    for (int offset = 0; offset < byteCount; offset += datagramBytes) {
      int length = Math.min(datagramBytes, byteCount - offset);
      long target = BufferUtil.ARRAY_BASE_OFFSET + sealedBytes + DatagramCipher.HEADER_BYTES;
      UnsafeApi.copyMemory(null, batchAddress + offset, sealed.array(), target, length);
      cipher.seal(batchPeer, sealed, sealedBytes, length);
      sealedBytes += length + DatagramCipher.OVERHEAD_BYTES;
    }
    socket.send(
        batchPeer, sealedMemory, 0, sealedBytes, datagramBytes + DatagramCipher.OVERHEAD_BYTES);
  }
}
