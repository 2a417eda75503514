package dev.tutti.internal.message;

import dev.tutti.internal.codec.ObjectSerializer;
import dev.tutti.memory.MemoryOps;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.shaded.agrona.UnsafeApi;

/**
 * An array of fixed-size headers. Each holds an object's size and, if it fits, the object inline,
 * so small objects take one operation instead of two.
 */
final class ObjectHeaders {
  private final MemoryRegion memory;
  private final long headerBytes;

  /** Allocates {@code count} headers; {@code headerBytes} must be a multiple of 8. */
  ObjectHeaders(ObjectSerializer<?> serializer, int count, long headerBytes) {
    this.headerBytes = headerBytes;
    memory = serializer.allocateBuffer(count * headerBytes);
  }

  /** Writes the header of the encoded {@code object} at index 0. */
  ObjectHeaders describeObject(MemoryRegion object) {
    UnsafeApi.setMemory(memory.address(), headerBytes, (byte) 0);
    UnsafeApi.putLong(memory.address(), object.bytes());
    if (isInline(0)) {
      MemoryOps.copy(getInlineObject(0), 0, object, 0, object.bytes());
    }
    return this;
  }

  MemoryRegion getMemory() {
    return memory;
  }

  long getObjectBytes(int n) {
    return UnsafeApi.getLong(memory.address() + n * headerBytes);
  }

  boolean isInline(int n) {
    return getObjectBytes(n) <= headerBytes - Long.BYTES;
  }

  /** Requires {@code isInline(n)}. */
  MemoryRegion getInlineObject(int n) {
    return memory.slice(n * headerBytes + Long.BYTES, getObjectBytes(n));
  }
}
