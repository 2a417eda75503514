package dev.tutti.kernel;

import dev.tutti.memory.MemoryRegion;
import org.jspecify.annotations.Nullable;

/**
 * Converts a scratch buffer between 16-bit floats and FLOAT32; its unit is the whole FLOAT32
 * buffer. Widening reads the upper half and narrowing writes the lower half, so neither overwrites
 * an unread value.
 */
final class InPlaceConversion extends InPlaceReducer {
  private final TypeConverter converter;
  private final boolean isWidening;
  private final long wideBytes;

  InPlaceConversion(ScalarType target, ScalarType source, long valueCount) {
    converter = TypeConverter.getConverter(target, source);
    isWidening = target == ScalarType.FLOAT32;
    wideBytes = valueCount * Float.BYTES;
  }

  @Override
  public long unitBytes() {
    return wideBytes;
  }

  @Override
  void apply(@Nullable Object base, long address, long bytes) {
    if (base != null) {
      throw new AssertionError("scratch memory is native");
    }
    long source = isWidening ? address + wideBytes / 2 : address;
    converter.convert(
        MemoryRegion.NATIVE, address, MemoryRegion.NATIVE, source, wideBytes / Float.BYTES);
  }
}
