package dev.tutti.kernel;

import dev.tutti.memory.MemoryOps;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.StagingBuffers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Converts between scalar types, through staging buffers so that any memory is supported. */
public abstract class TypeConverter {
  private static final ClassSpecializer LOOP = new ClassSpecializer(ConversionLoop.class);
  private static final Map<List<ScalarType>, TypeConverter> CACHE = new ConcurrentHashMap<>();
  private static final ThreadLocal<StagingBuffers> STAGING_BUFFERS = new ThreadLocal<>();

  private final long targetBytes;
  private final long sourceBytes;

  TypeConverter(ScalarType target, ScalarType source) {
    targetBytes = target.bytes();
    sourceBytes = source.bytes();
  }

  public static TypeConverter getConverter(ScalarType target, ScalarType source) {
    return CACHE.computeIfAbsent(
        List.of(target, source),
        _ ->
            Float16Converter.supports(target, source)
                ? new Float16Converter(target, source)
                : (TypeConverter) LOOP.specialize(target, source));
  }

  /** The regions must have the same value count, and be identical or disjoint. */
  public final void convert(MemoryRegion target, MemoryRegion source) {
    convert(target, 0, source, 0, source.bytes() / sourceBytes);
  }

  /** Converts in ascending order, so a value may be overwritten once it has been converted. */
  final void convert(
      MemoryRegion target,
      long targetOffset,
      MemoryRegion source,
      long sourceOffset,
      long valueCount) {
    StagingBuffers buffers = getBuffers();
    long maxChunkLength =
        Math.min(buffers.left().bytes() / sourceBytes, buffers.right().bytes() / targetBytes);

    boolean stagesSource = needsStaging(source, sourceBytes);
    boolean stagesTarget = needsStaging(target, targetBytes);
    MemoryRegion input = stagesSource ? buffers.left() : source;
    MemoryRegion output = stagesTarget ? buffers.right() : target;
    for (long index = 0; index < valueCount; index += maxChunkLength) {
      int count = (int) Math.min(maxChunkLength, valueCount - index);
      long from = sourceOffset + index * sourceBytes;
      long to = targetOffset + index * targetBytes;
      if (stagesSource) {
        MemoryOps.copy(input, 0, source, from, count * sourceBytes);
      }
      convertChunk(
          output.base(),
          output.address() + (stagesTarget ? 0 : to),
          input.base(),
          input.address() + (stagesSource ? 0 : from),
          count);
      if (stagesTarget) {
        MemoryOps.copy(target, to, output, 0, count * targetBytes);
      }
    }
  }

  /** Returns this thread's buffers: the left one for the source, the right one for the target. */
  StagingBuffers getBuffers() {
    return StagingBuffers.getForCurrentThread(STAGING_BUFFERS, Math.max(targetBytes, sourceBytes));
  }

  /** Whether {@link #convertChunk} cannot access {@code memory} itself. */
  boolean needsStaging(MemoryRegion memory, long valueBytes) {
    return true;
  }

  abstract void convertChunk(
      @Nullable Object targetBase,
      long target,
      @Nullable Object sourceBase,
      long source,
      int count);
}
