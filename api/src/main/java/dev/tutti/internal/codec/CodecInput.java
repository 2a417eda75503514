package dev.tutti.internal.codec;

import dev.tutti.memory.MemoryOps;
import dev.tutti.memory.StorageType;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.util.Objects;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.PointerBytesStore;
import net.openhft.chronicle.bytes.StreamingInputStream;
import net.openhft.chronicle.bytes.VanillaBytes;

/**
 * The bytes of one received object, for a codec to read. At the end of its input Chronicle returns
 * an empty string or −1, and it does not validate some length prefixes. These overrides throw
 * instead, so that an overread is detected.
 */
@SuppressWarnings("unchecked") // Inherited from Chronicle's own declarations.
final class CodecInput extends VanillaBytes<Void> {
  private final PointerBytesStore store;

  CodecInput() {
    this(new PointerBytesStore());
  }

  private CodecInput(PointerBytesStore store) {
    super(store, 0, 0);
    this.store = store;
  }

  /** Restricts reads to {@code byteCount} bytes of native memory at {@code address}. */
  void wrap(long address, long byteCount) {
    store.set(address, byteCount);
    readPosition = 0;
    writeLimit = byteCount;
    uncheckedWritePosition(byteCount);
  }

  /** Empties the input, so that a codec that retains it cannot access freed memory. */
  void invalidate() {
    wrap(store.address, 0);
  }

  @Override
  public int readUnsignedByte() {
    return Byte.toUnsignedInt(readByte());
  }

  @Override
  public <C extends Appendable & CharSequence> boolean readUtf8(C text) {
    requireRemaining();
    return super.readUtf8(text);
  }

  @Override
  public boolean readUtf8(StringBuilder text) {
    requireRemaining();
    return super.readUtf8(text);
  }

  @Override
  public boolean readUtf8(Bytes<?> text) {
    requireRemaining();
    return super.readUtf8(text);
  }

  @Override
  public boolean read8bit(StringBuilder text) {
    requireRemaining();
    return super.read8bit(text);
  }

  /** Strings and enums are read through this too. */
  @Override
  public boolean read8bit(Bytes<?> text) {
    checkLengthPrefix();
    return super.read8bit(text);
  }

  @Override
  public BigInteger readBigInteger() {
    checkLengthPrefix();
    return super.readBigInteger();
  }

  /**
   * A stream's reader detects the end by reading past it, so that returns −1 and does not throw.
   */
  @Override
  public InputStream inputStream() {
    return new StreamingInputStream(this) {
      @Override
      public int read(byte[] target, int offset, int length) throws IOException {
        return length > 0 && readRemaining() == 0 ? -1 : super.read(target, offset, length);
      }
    };
  }

  @Override
  public int read(byte[] target) {
    return read(target, 0, target.length);
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, target.length);
    if (length > 0) {
      requireRemaining();
    }
    int readCount = (int) Math.min(length, readRemaining());
    readNumbers(target, offset, readCount);
    return readCount;
  }

  /** Copies {@code byteCount} bytes into a primitive array, from byte {@code offset} on. */
  void readNumbers(Object array, long offset, long byteCount) {
    long source = store.address + readOffsetPositionMoved(byteCount);
    MemoryOps.copy(array, StorageType.of(array).baseOffset() + offset, null, source, byteCount);
  }

  /** Chronicle's implementation advances at most 2 GiB at a time. */
  @Override
  protected long readOffsetPositionMoved(long byteCount) {
    long position = readPosition;
    if (byteCount > readLimit() - position || byteCount < -position) {
      throw new BufferUnderflowException();
    }
    readPosition += byteCount;
    return position;
  }

  /** Peeks at a length prefix, and throws if it exceeds the remaining bytes. */
  private void checkLengthPrefix() {
    long position = readPosition;
    long length = readStopBit();
    if (length > readRemaining()) {
      throw new BufferUnderflowException();
    }
    readPosition = position;
  }

  private void requireRemaining() {
    if (readRemaining() <= 0) {
      throw new BufferUnderflowException();
    }
  }
}
