package dev.tutti.internal.codec;

import dev.tutti.memory.BufferAllocator;
import dev.tutti.memory.MemoryOps;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.StorageType;
import dev.tutti.shaded.agrona.UnsafeApi;
import java.nio.BufferOverflowException;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.PointerBytesStore;
import net.openhft.chronicle.bytes.VanillaBytes;

/**
 * A growable buffer for a codec to write. Pooled buffers contain data of earlier calls, so the
 * codec can access only a prefix that has been cleared, and any bytes that it skips are sent as
 * zeros.
 */
@SuppressWarnings("unchecked") // Inherited from Chronicle's own declarations.
final class CodecOutput extends VanillaBytes<Void> {
  private static final int INITIAL_CAPACITY = 256;

  /** The maximum number of bytes cleared ahead of the write position. */
  private static final int CLEAR_AHEAD_BYTES = 8 << 10;

  /**
   * Chronicle's positional string writers do not reserve capacity for the length prefix, and
   * overrun.
   */
  private static final int PADDING_BYTES = 16;

  private final PointerBytesStore store;
  private final BufferAllocator allocator;
  private MemoryRegion buffer;
  private long clearedBytes;
  private long capacity = Bytes.MAX_CAPACITY;

  CodecOutput(BufferAllocator allocator) {
    this(new PointerBytesStore(), allocator);
  }

  private CodecOutput(PointerBytesStore store, BufferAllocator allocator) {
    super(store, 0, Bytes.MAX_CAPACITY);
    this.store = store;
    this.allocator = allocator;
    buffer = allocator.allocate(INITIAL_CAPACITY);
    clearTo(INITIAL_CAPACITY);
  }

  @Override
  public long capacity() {
    return capacity;
  }

  @Override
  public boolean isElastic() {
    return true;
  }

  @Override
  public void ensureCapacity(long requiredCapacity) {
    if (requiredCapacity > realCapacity()) {
      reserve(requiredCapacity);
      clearTo(Math.min(requiredCapacity + CLEAR_AHEAD_BYTES, buffer.bytes()));
    }
  }

  @Override
  protected void writeCheckOffset(long offset, long adding) {
    super.writeCheckOffset(offset, adding);
    ensureCapacity(offset + adding);
  }

  /** Appends an array's bytes with one copy. */
  void writeNumbers(Object array, long byteCount) {
    long position = writePosition();
    ensureCapacity(position);
    reserve(position + byteCount);
    MemoryOps.copy(
        null, buffer.address() + position, array, StorageType.of(array).baseOffset(), byteCount);
    setClearedBytes(Math.max(clearedBytes, position + byteCount));
    writeSkip(byteCount);
  }

  /** Transfers ownership of the buffer to the caller, and revokes the codec's access to it. */
  MemoryRegion detach() {
    capacity = 0;
    clear();
    setClearedBytes(0);
    return buffer;
  }

  private void reserve(long requiredCapacity) {
    if (requiredCapacity > capacity) {
      throw new BufferOverflowException();
    }
    if (requiredCapacity > buffer.bytes() - PADDING_BYTES) {
      MemoryRegion larger =
          allocator.allocate(
              Math.max(Math.addExact(requiredCapacity, INITIAL_CAPACITY), 2 * buffer.bytes()));
      MemoryOps.copy(larger, 0, buffer, 0, clearedBytes);
      allocator.free(buffer);
      buffer = larger;
    }
  }

  private void clearTo(long end) {
    UnsafeApi.setMemory(buffer.address() + clearedBytes, end - clearedBytes, (byte) 0);
    setClearedBytes(end);
  }

  private void setClearedBytes(long byteCount) {
    clearedBytes = byteCount;
    store.set(buffer.address(), Math.max(0, byteCount - PADDING_BYTES));
  }
}
