package dev.tutti.aeron.udp;

import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.aeron.crypto.KeyPurpose;
import dev.tutti.aeron.crypto.Opener;
import dev.tutti.aeron.crypto.Sealer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts and authenticates whole Aeron datagrams, with a key for each peer and direction.
 *
 * <pre>
 * source: u16 | destination: u16 | plaintext length: u32 | counter: u64 | ciphertext | tag
 * </pre>
 *
 * The header is little-endian and in the clear. The ranks select the key and the counter is the
 * nonce, so the tag fails if any field is altered. A retransmission gets a new counter.
 */
@SuppressWarnings("ByteBufferBackingArray") // The buffers come from allocateBuffer.
final class DatagramCipher {
  static final int HEADER_BYTES = 16;
  static final int OVERHEAD_BYTES = HEADER_BYTES + Sealer.TAG_BYTES;

  private static final int DESTINATION_OFFSET = 2;
  private static final int LENGTH_OFFSET = 4;
  private static final int COUNTER_OFFSET = 8;

  private final UdpPeers peers;
  private final JobKeys keys;

  // Created on first use, and kept for the whole job, since the counters must never restart.
  private final @Nullable Sealer[] sealers;
  private final @Nullable InboundKey[] inboundKeys;

  private record InboundKey(Opener opener, ReplayWindow window) {}

  DatagramCipher(UdpPeers peers, JobKeys keys) {
    this.peers = peers;
    this.keys = keys;
    sealers = new Sealer[peers.getRankCount()];
    inboundKeys = new InboundKey[peers.getRankCount()];
  }

  /** Returns a buffer for {@link #seal} and {@link #open}. The JDK's AES is fastest on arrays. */
  static ByteBuffer allocateBuffer() {
    return ByteBuffer.allocate(UdpSocket.MAX_BYTES).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Seals in place the plaintext at {@code offset + HEADER_BYTES}, and writes its header. */
  void seal(int peer, ByteBuffer buffer, int offset, int plaintextBytes) {
    Sealer sealer = sealers[peer];
    if (sealer == null) {
      sealer = keys.createSealer(peer, KeyPurpose.DATAGRAM);
      sealers[peer] = sealer;
    }
    buffer
        .putChar(offset, (char) peers.getRank())
        .putChar(offset + DESTINATION_OFFSET, (char) peer)
        .putInt(offset + LENGTH_OFFSET, plaintextBytes)
        .putLong(offset + COUNTER_OFFSET, sealer.getNextCounter());
    int start = offset + HEADER_BYTES;
    sealer.seal(buffer.array(), start, plaintextBytes, buffer.array(), start);
  }

  /** The plaintext length in a header, or -1 if that datagram would not end by {@code end}. */
  static int readPlaintextBytes(ByteBuffer buffer, int offset, int end) {
    int maxBytes = end - offset - OVERHEAD_BYTES;
    int byteCount = maxBytes < 0 ? -1 : buffer.getInt(offset + LENGTH_OFFSET);
    return byteCount >= 0 && byteCount <= maxBytes ? byteCount : -1;
  }

  static int readDestination(ByteBuffer buffer, int offset) {
    return buffer.getChar(offset + DESTINATION_OFFSET);
  }

  /**
   * Decrypts in place, to {@code offset + HEADER_BYTES}.
   *
   * @return the source rank, or -1 if the datagram is forged, altered or replayed
   */
  int open(ByteBuffer buffer, int offset, int plaintextBytes) {
    int source = buffer.getChar(offset);
    if (!peers.isPeer(source) || readDestination(buffer, offset) != peers.getRank()) {
      return -1;
    }
    InboundKey key = inboundKeys[source];
    if (key == null) {
      key = new InboundKey(keys.createOpener(source, KeyPurpose.DATAGRAM), new ReplayWindow());
      inboundKeys[source] = key;
    }
    long counter = buffer.getLong(offset + COUNTER_OFFSET);
    int start = offset + HEADER_BYTES;
    int sealedBytes = plaintextBytes + Sealer.TAG_BYTES;
    if (!key.window.isFresh(counter)
        || key.opener.open(counter, buffer.array(), start, sealedBytes, buffer.array(), start)
            == Opener.REJECTED) {
      return -1;
    }
    key.window.record(counter);
    return source;
  }
}
