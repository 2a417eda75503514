package dev.tutti.memory;

import static java.util.Objects.requireNonNull;

import dev.tutti.shaded.agrona.UnsafeApi;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The type of a {@link MemoryRegion}'s base: none for native memory, or a primitive array type. */
public enum StorageType {
  NATIVE(0),
  DOUBLES(UnsafeApi.arrayBaseOffset(double[].class)),
  LONGS(UnsafeApi.arrayBaseOffset(long[].class)),
  FLOATS(UnsafeApi.arrayBaseOffset(float[].class)),
  INTS(UnsafeApi.arrayBaseOffset(int[].class)),
  BYTES(UnsafeApi.arrayBaseOffset(byte[].class)),
  SHORTS(UnsafeApi.arrayBaseOffset(short[].class)),
  CHARS(UnsafeApi.arrayBaseOffset(char[].class));

  private final long baseOffset;

  StorageType(long baseOffset) {
    this.baseOffset = baseOffset;
  }

  public static StorageType of(@Nullable Object base) {
    // A pattern switch would add its bootstrap time to every program's start-up.
    if (base == null) return NATIVE;
    if (base instanceof double[]) return DOUBLES;
    if (base instanceof long[]) return LONGS;
    if (base instanceof float[]) return FLOATS;
    if (base instanceof int[]) return INTS;
    if (base instanceof byte[]) return BYTES;
    return base instanceof short[] ? SHORTS : CHARS;
  }

  /** The address of an array's first element, relative to the array; 0 for native memory. */
  public long baseOffset() {
    return baseOffset;
  }

  /**
   * Returns a function from a base to a segment of the whole array, or of all native memory. Each
   * storage type has a distinct function, so that the JIT knows the exact segment class in a loop
   * that holds one as a constant.
   */
  public Function<@Nullable Object, MemorySegment> getSegmentFactory() {
    return switch (this) {
      case NATIVE -> _ -> AddressSpace.ALL;
      case DOUBLES -> base -> MemorySegment.ofArray((double[]) requireNonNull(base));
      case LONGS -> base -> MemorySegment.ofArray((long[]) requireNonNull(base));
      case FLOATS -> base -> MemorySegment.ofArray((float[]) requireNonNull(base));
      case INTS -> base -> MemorySegment.ofArray((int[]) requireNonNull(base));
      case BYTES -> base -> MemorySegment.ofArray((byte[]) requireNonNull(base));
      case SHORTS -> base -> MemorySegment.ofArray((short[]) requireNonNull(base));
      case CHARS -> base -> MemorySegment.ofArray((char[]) requireNonNull(base));
    };
  }

  /** Allocates zeroed, garbage-collected memory. {@code bytes} must be a multiple of 8. */
  public MemorySegment allocate(int bytes) {
    return switch (this) {
      case NATIVE -> Arena.ofAuto().allocate(bytes, Long.BYTES);
      case DOUBLES -> MemorySegment.ofArray(new double[bytes / Double.BYTES]);
      case LONGS -> MemorySegment.ofArray(new long[bytes / Long.BYTES]);
      case FLOATS -> MemorySegment.ofArray(new float[bytes / Float.BYTES]);
      case INTS -> MemorySegment.ofArray(new int[bytes / Integer.BYTES]);
      case BYTES -> MemorySegment.ofArray(new byte[bytes]);
      case SHORTS -> MemorySegment.ofArray(new short[bytes / Short.BYTES]);
      case CHARS -> MemorySegment.ofArray(new char[bytes / Character.BYTES]);
    };
  }

  /** A lazy holder, so that a program that uses only arrays calls no restricted method. */
  private static final class AddressSpace {
    static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
  }
}
