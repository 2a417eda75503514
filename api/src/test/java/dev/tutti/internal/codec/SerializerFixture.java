package dev.tutti.internal.codec;

import dev.tutti.Codec;
import dev.tutti.engine.CodecTimer;
import dev.tutti.memory.BufferAllocator;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.shaded.agrona.UnsafeApi;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * Encodes to arrays and decodes from them, and checks that each serializer frees all its buffers.
 */
final class SerializerFixture implements BufferAllocator {
  private static final int GUARD_BYTES = 32;
  private static final byte STALE_BYTE = 0x5A;

  private final Set<MemoryRegion> buffers = new HashSet<>();

  static <T> byte[] encode(T value, Codec<T> codec) {
    return withSerializer(codec, serializer -> toByteArray(serializer.encode(value)));
  }

  static <T> byte[] encodeAll(List<T> values, Codec<T> codec) {
    return withSerializer(
        codec,
        serializer -> toByteArray(serializer.encodeAll(values, new long[values.size() + 1])));
  }

  static <T> T decode(byte[] bytes, Codec<T> codec) {
    return withSerializer(
        codec, serializer -> serializer.decode(0, copyToBuffer(serializer, bytes)));
  }

  static <T> List<T> decodeAll(byte[] bytes, Codec<T> codec) {
    return withSerializer(
        codec, serializer -> serializer.decodeAll(0, copyToBuffer(serializer, bytes)));
  }

  static <T, R> R withSerializer(Codec<T> codec, Function<ObjectSerializer<T>, R> action) {
    var fixture = new SerializerFixture();
    var serializer = new ObjectSerializer<>(codec, fixture, CodecTimer.OFF, 1, rank -> rank);
    try {
      return action.apply(serializer);
    } finally {
      serializer.release();
      require(fixture.buffers.isEmpty(), "a buffer was not freed");
    }
  }

  @Override
  public MemoryRegion allocate(long bytes) {
    MemoryRegion buffer =
        MemoryRegion.ofAddress(UnsafeApi.allocateMemory(bytes + GUARD_BYTES), bytes);
    // Simulates a pooled buffer that contains stale data.
    UnsafeApi.setMemory(buffer.address(), bytes + GUARD_BYTES, STALE_BYTE);
    buffers.add(buffer);
    return buffer;
  }

  @Override
  public void free(MemoryRegion buffer) {
    require(buffers.remove(buffer), "the freed buffer was not allocated");
    for (int offset = 0; offset < GUARD_BYTES; offset++) {
      require(
          UnsafeApi.getByte(buffer.address() + buffer.bytes() + offset) == STALE_BYTE,
          "a write overran its buffer");
    }
    UnsafeApi.freeMemory(buffer.address());
  }

  private static byte[] toByteArray(MemoryRegion memory) {
    return memory.asSegment().toArray(ValueLayout.JAVA_BYTE);
  }

  private static MemoryRegion copyToBuffer(ObjectSerializer<?> serializer, byte[] bytes) {
    MemoryRegion buffer = serializer.allocateBuffer(bytes.length);
    buffer.asSegment().copyFrom(MemorySegment.ofArray(bytes));
    return buffer;
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new AssertionError(message);
    }
  }
}
