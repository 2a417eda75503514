package dev.tutti.aeron.tcp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tutti.aeron.crypto.Sealer;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * Encrypts a connection's bytes. A record is its plaintext's length, in four bytes, and then the
 * ciphertext and its tag. Its position in the connection is its nonce.
 */
final class RecordWriter {
  static final int MAX_PLAINTEXT_BYTES = 16 << 10;
  static final int OVERHEAD_BYTES = Integer.BYTES + Sealer.TAG_BYTES;

  /** One system call sends this many records. */
  static final int RECORDS_PER_BATCH = 4;

  private final TcpSocket socket;
  private final Sealer sealer;
  private final byte[] batch = new byte[RECORDS_PER_BATCH * (MAX_PLAINTEXT_BYTES + OVERHEAD_BYTES)];
  private final ByteBuffer lengths = ByteBuffer.wrap(batch);
  private final MemorySegment batchSegment = MemorySegment.ofArray(batch);
  private int sentBytes;
  private int sealedBytes;
  private int plaintextBytes;

  RecordWriter(TcpSocket socket, Sealer sealer) {
    this.socket = socket;
    this.sealer = sealer;
  }

  /**
   * Returns the number of bytes of {@code source} that have been written. A batch counts only once
   * the kernel has all of it, so nothing is left to flush after a message's last byte.
   */
  int write(MemorySegment source, boolean more) throws IOException {
    if (sentBytes == sealedBytes) {
      sealBatch(source);
    }
    sentBytes += socket.send(batchSegment.asSlice(sentBytes, sealedBytes - sentBytes), more);
    return sentBytes == sealedBytes ? plaintextBytes : 0;
  }

  private void sealBatch(MemorySegment source) {
    sentBytes = 0;
    sealedBytes = 0;
    plaintextBytes = (int) Math.min(source.byteSize(), RECORDS_PER_BATCH * MAX_PLAINTEXT_BYTES);
    for (int offset = 0; offset < plaintextBytes; offset += MAX_PLAINTEXT_BYTES) {
      int length = Math.min(plaintextBytes - offset, MAX_PLAINTEXT_BYTES);
      lengths.putInt(sealedBytes, length);
      sealedBytes += Integer.BYTES + seal(source, offset, length, sealedBytes + Integer.BYTES);
    }
  }

  /** The JDK's cipher reads only byte arrays at full speed, so other memory is copied first. */
  private int seal(MemorySegment source, int offset, int length, int batchOffset) {
    if (source.heapBase().orElse(null) instanceof byte[] array) {
      return sealer.seal(array, (int) source.address() + offset, length, batch, batchOffset);
    }
    MemorySegment.copy(source, JAVA_BYTE, offset, batch, batchOffset, length);
    return sealer.seal(batch, batchOffset, length, batch, batchOffset);
  }
}
