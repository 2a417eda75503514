package dev.tutti.aeron.tcp;

import static dev.tutti.aeron.tcp.RecordWriter.MAX_PLAINTEXT_BYTES;
import static dev.tutti.aeron.tcp.RecordWriter.OVERHEAD_BYTES;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tutti.aeron.crypto.Opener;
import dev.tutti.aeron.crypto.Sealer;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** Decrypts the records of a {@link RecordWriter}. No byte leaves it before its tag is verified. */
final class RecordReader {
  private static final int MAX_RECORD_BYTES = MAX_PLAINTEXT_BYTES + OVERHEAD_BYTES;

  private final TcpSocket socket;
  private final Opener opener;
  private final byte[] buffer =
      new byte[(2 * RecordWriter.RECORDS_PER_BATCH + 1) * MAX_RECORD_BYTES];
  private final ByteBuffer lengths = ByteBuffer.wrap(buffer);
  private final MemorySegment bufferSegment = MemorySegment.ofArray(buffer);

  /** The hello was record 0. */
  private long nextCounter = 1;

  /** The JDK decrypts into a separate array in one pass, and in place in two. */
  private final byte[] plaintext = new byte[MAX_PLAINTEXT_BYTES];

  private int plaintextStart;
  private int plaintextEnd;
  private int sealedStart;
  private int sealedEnd;

  RecordReader(TcpSocket socket, Opener opener) {
    this.socket = socket;
    this.opener = opener;
  }

  /** Returns the number of bytes read. It makes a system call only if it has none buffered. */
  int read(MemorySegment target) throws IOException {
    if (!hasBufferedInput()) {
      receiveRecords();
    }
    int byteCount = 0;
    while (byteCount < target.byteSize() && hasBufferedInput()) {
      if (plaintextStart == plaintextEnd) {
        openRecord();
      }
      int length = (int) Math.min(plaintextEnd - plaintextStart, target.byteSize() - byteCount);
      MemorySegment.copy(plaintext, plaintextStart, target, JAVA_BYTE, byteCount, length);
      plaintextStart += length;
      byteCount += length;
    }
    return byteCount;
  }

  /** Whether there is unread plaintext, or a whole record. */
  boolean hasBufferedInput() throws IOException {
    return plaintextStart < plaintextEnd
        || (sealedEnd - sealedStart >= Integer.BYTES
            && sealedEnd - sealedStart >= readRecordLength() + OVERHEAD_BYTES);
  }

  boolean hasPartialRecord() {
    return sealedStart < sealedEnd;
  }

  private void receiveRecords() throws IOException {
    if (sealedStart > 0) {
      System.arraycopy(buffer, sealedStart, buffer, 0, sealedEnd - sealedStart);
      sealedEnd -= sealedStart;
      sealedStart = 0;
    }
    sealedEnd += socket.receive(bufferSegment.asSlice(sealedEnd));
  }

  private int readRecordLength() throws IOException {
    int length = lengths.getInt(sealedStart);
    if (length <= 0 || length > MAX_PLAINTEXT_BYTES) {
      throw createRejection(length);
    }
    return length;
  }

  private void openRecord() throws IOException {
    int length = readRecordLength();
    int start = sealedStart + Integer.BYTES;
    if (opener.open(nextCounter, buffer, start, length + Sealer.TAG_BYTES, plaintext, 0)
        != length) {
      throw createRejection(length);
    }
    nextCounter++;
    plaintextStart = 0;
    plaintextEnd = length;
    sealedStart += length + OVERHEAD_BYTES;
  }

  private IOException createRejection(int length) {
    return new IOException(
        "A record was altered, replayed or forged: counter=%d, length=%d"
            .formatted(nextCounter, length));
  }
}
