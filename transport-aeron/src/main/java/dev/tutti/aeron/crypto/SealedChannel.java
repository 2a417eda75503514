package dev.tutti.aeron.crypto;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;

/**
 * Encrypts and authenticates a byte stream, over a blocking or a non-blocking channel. Each chunk
 * is two records, its length and then its bytes, so an altered length is rejected at once. The
 * counters are implicit, which rejects replayed, reordered and omitted records.
 */
public final class SealedChannel implements ByteChannel {
  private static final int MAX_CHUNK_BYTES = 16 << 10;
  private static final int HEADER_BYTES = Character.BYTES + Sealer.TAG_BYTES;

  private final ByteChannel channel;
  private final Sealer sealer;
  private final Opener opener;
  private final ByteBuffer receivedHeader = ByteBuffer.allocate(HEADER_BYTES);
  private ByteBuffer receivedRecord = receivedHeader;
  private ByteBuffer unreadPlaintext = ByteBuffer.allocate(0);
  private ByteBuffer pendingOutput = ByteBuffer.allocate(0);
  private long nextReceiveCounter;

  public SealedChannel(ByteChannel channel, Sealer sealer, Opener opener) {
    this.channel = channel;
    this.sealer = sealer;
    this.opener = opener;
  }

  /**
   * On a non-blocking channel, read until the result is not positive: a selector does not know of
   * decrypted bytes that did not fit {@code destination}.
   *
   * @throws ProtocolException if a record fails authentication
   */
  @Override
  public int read(ByteBuffer destination) throws IOException {
    while (!unreadPlaintext.hasRemaining()) {
      while (receivedRecord.hasRemaining()) {
        int byteCount = channel.read(receivedRecord);
        if (byteCount <= 0) {
          return byteCount;
        }
      }
      openReceivedRecord();
    }
    int byteCount = Math.min(destination.remaining(), unreadPlaintext.remaining());
    destination.put(takeSlice(unreadPlaintext, byteCount));
    return byteCount;
  }

  @SuppressWarnings("ReferenceEquality") // The buffer's identity is the state.
  private void openReceivedRecord() throws ProtocolException {
    var plaintext = ByteBuffer.allocate(receivedRecord.capacity() - Sealer.TAG_BYTES);
    if (opener.open(nextReceiveCounter++, receivedRecord.flip(), plaintext) == Opener.REJECTED) {
      throw new ProtocolException("a record failed authentication: it was altered or forged");
    }
    if (receivedRecord == receivedHeader) {
      receivedRecord = ByteBuffer.allocate(plaintext.getChar(0) + Sealer.TAG_BYTES);
    } else {
      unreadPlaintext = plaintext.flip();
      receivedRecord = receivedHeader.clear();
    }
  }

  /** On a non-blocking channel, the last consumed chunk may stay here until {@link #flush}. */
  @Override
  public int write(ByteBuffer source) throws IOException {
    int startPosition = source.position();
    while (flush() && source.hasRemaining()) {
      int byteCount = Math.min(source.remaining(), MAX_CHUNK_BYTES);
      pendingOutput = ByteBuffer.allocate(HEADER_BYTES + byteCount + Sealer.TAG_BYTES);
      sealer.seal(ByteBuffer.allocate(Character.BYTES).putChar(0, (char) byteCount), pendingOutput);
      sealer.seal(takeSlice(source, byteCount), pendingOutput);
      pendingOutput.flip();
    }
    return source.position() - startPosition;
  }

  /** Writes the pending output, and returns whether none is left. */
  public boolean flush() throws IOException {
    while (hasPendingOutput()) {
      if (channel.write(pendingOutput) == 0) {
        return false;
      }
    }
    return true;
  }

  public boolean hasPendingOutput() {
    return pendingOutput.hasRemaining();
  }

  private static ByteBuffer takeSlice(ByteBuffer buffer, int byteCount) {
    var slice = buffer.slice(buffer.position(), byteCount);
    buffer.position(buffer.position() + byteCount);
    return slice;
  }

  @Override
  public boolean isOpen() {
    return channel.isOpen();
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
