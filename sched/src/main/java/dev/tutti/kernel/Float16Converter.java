package dev.tutti.kernel;

import static dev.tutti.shaded.agrona.UnsafeApi.getIntUnaligned;
import static dev.tutti.shaded.agrona.UnsafeApi.getLongUnaligned;
import static dev.tutti.shaded.agrona.UnsafeApi.putIntUnaligned;
import static dev.tutti.shaded.agrona.UnsafeApi.putLongUnaligned;
import static java.util.Objects.requireNonNull;

import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.StagingBuffers;
import dev.tutti.memory.StorageType;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Converts between FLOAT32 and a 16-bit float, in loops over a {@code float[]} and a {@code
 * short[]} that the JIT vectorizes. It does not vectorize a cast between {@code int} and {@code
 * short}, so BFLOAT16 is converted two values at a time, between {@code long} and {@code int}.
 */
final class Float16Converter extends TypeConverter {
  private static final int CHUNK_LENGTH = 2048;
  private static final int HALVES_PER_WORD = 4;
  private static final long SHORTS_OFFSET = StorageType.SHORTS.baseOffset();
  private static final long FLOATS_OFFSET = StorageType.FLOATS.baseOffset();

  // Only a NaN's magnitude carries into the sign bit when the largest significand is added to it.
  private static final long HALF_SIGNS = 0x8000_8000_8000_8000L;
  private static final long HALF_SIGNIFICANDS = 0x03ff_03ff_03ff_03ffL;
  private static final long FLOAT_SIGNS = 0x8000_0000_8000_0000L;
  private static final long FLOAT_SIGNIFICANDS = 0x007f_ffff_007f_ffffL;

  private final ScalarType targetType;
  private final ScalarType sourceType;
  private final boolean isBfloat;
  private final boolean isWidening;

  @SuppressWarnings("ThreadLocalUsage") // There is one converter for each pair of types.
  private final ThreadLocal<StagingBuffers> buffers = ThreadLocal.withInitial(this::createBuffers);

  Float16Converter(ScalarType target, ScalarType source) {
    super(target, source);
    targetType = target;
    sourceType = source;
    isBfloat = target == ScalarType.BFLOAT16 || source == ScalarType.BFLOAT16;
    isWidening = target == ScalarType.FLOAT32;
  }

  static boolean supports(ScalarType target, ScalarType source) {
    return (target == ScalarType.FLOAT32 && source.is16BitFloat())
        || (source == ScalarType.FLOAT32 && target.is16BitFloat());
  }

  private StagingBuffers createBuffers() {
    var narrow = MemoryRegion.of(MemorySegment.ofArray(new short[CHUNK_LENGTH]));
    var wide = MemoryRegion.of(MemorySegment.ofArray(new float[CHUNK_LENGTH]));
    return isWidening ? new StagingBuffers(narrow, wide) : new StagingBuffers(wide, narrow);
  }

  @Override
  StagingBuffers getBuffers() {
    return buffers.get();
  }

  @Override
  boolean needsStaging(MemoryRegion memory, long valueBytes) {
    boolean isOwnArrayType =
        valueBytes == Short.BYTES
            ? memory.base() instanceof short[]
            : memory.base() instanceof float[];
    return !isOwnArrayType || memory.address() % valueBytes != 0;
  }

  @Override
  void convertChunk(
      @Nullable Object targetBase,
      long target,
      @Nullable Object sourceBase,
      long source,
      int count) {
    var shorts = (short[]) requireNonNull(isWidening ? sourceBase : targetBase);
    var floats = (float[]) requireNonNull(isWidening ? targetBase : sourceBase);
    long narrow = isWidening ? source : target;
    long wide = isWidening ? target : source;
    int loopCount = count - count % HALVES_PER_WORD;
    boolean hasNan =
        isBfloat
            ? convertBfloats(shorts, narrow, floats, wide, loopCount / 2)
            : convertHalves(shorts, narrow, floats, wide, loopCount);
    // Unlike the loops above, this one makes every NaN canonical.
    for (long i = hasNan ? 0 : loopCount; i < count; i++) {
      long bits = sourceType.getAccessor().load(sourceBase, source + i * sourceType.bytes());
      long converted = targetType.getFloatFormat().encode(sourceType.getFloatFormat().decode(bits));
      targetType.getAccessor().store(targetBase, target + i * targetType.bytes(), converted);
    }
  }

  /** Returns whether a value is a NaN. */
  private boolean convertHalves(short[] shorts, long narrow, float[] floats, long wide, int count) {
    int firstShort = (int) ((narrow - SHORTS_OFFSET) / Short.BYTES);
    int firstFloat = (int) ((wide - FLOATS_OFFSET) / Float.BYTES);
    if (isWidening) {
      for (int i = 0; i < count; i++) {
        floats[firstFloat + i] = Float.float16ToFloat(shorts[firstShort + i]);
      }
    } else {
      for (int i = 0; i < count; i++) {
        shorts[firstShort + i] = Float.floatToFloat16(floats[firstFloat + i]);
      }
    }
    long carries = 0;
    for (int i = 0; i < count / HALVES_PER_WORD; i++) {
      carries |= (getLongUnaligned(shorts, narrow + 8L * i) & ~HALF_SIGNS) + HALF_SIGNIFICANDS;
    }
    return (carries & HALF_SIGNS) != 0;
  }

  /** Returns whether a value is a NaN. */
  private boolean convertBfloats(
      short[] shorts, long narrow, float[] floats, long wide, int pairCount) {
    if (isWidening) {
      for (int i = 0; i < pairCount; i++) {
        long pair = getIntUnaligned(shorts, narrow + 4L * i);
        putLongUnaligned(
            floats, wide + 8L * i, (pair & 0xffff) << 16 | (pair & 0xffff_0000L) << 32);
      }
    } else {
      for (int i = 0; i < pairCount; i++) {
        long pair = getLongUnaligned(floats, wide + 8L * i);
        long rounded = pair + 0x7fff_0000_7fffL + ((pair >>> 16) & 0x1_0000_0001L);
        putIntUnaligned(
            shorts,
            narrow + 4L * i,
            (int) (((rounded >>> 16) & 0xffff) | ((rounded >>> 32) & 0xffff_0000L)));
      }
    }
    long carries = 0;
    for (int i = 0; i < pairCount; i++) {
      carries |= (getLongUnaligned(floats, wide + 8L * i) & ~FLOAT_SIGNS) + FLOAT_SIGNIFICANDS;
    }
    return (carries & FLOAT_SIGNS) != 0;
  }
}
