package dev.tutti.internal.codec;

import dev.tutti.hash.Hashes;
import dev.tutti.memory.MemoryOps;
import dev.tutti.memory.StorageType;
import dev.tutti.shaded.agrona.UnsafeApi;
import java.lang.reflect.Array;
import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesOut;

/**
 * An array of primitive numbers, as its length and its bytes. It is copied in one piece to and from
 * Tutti's buffers, and in chunks otherwise.
 */
final class NumberArrayFormat implements ValueFormat {
  private static final int CHUNK_BYTES = 4096;

  private final Class<?> elementType;
  private final int elementBytes;

  NumberArrayFormat(Class<?> elementType) {
    this.elementType = elementType;
    elementBytes = UnsafeApi.arrayIndexScale(elementType.arrayType());
  }

  @Override
  public long hashStructure(int recordDepth) {
    return Hashes.mix(0, elementType.arrayType().getName());
  }

  @Override
  public void write(BytesOut<?> out, Object value, int depth) {
    Object array = elementType.arrayType().cast(value);
    int length = Array.getLength(array);
    out.writeStopBit(length);
    long byteCount = (long) length * elementBytes;
    if (out instanceof CodecOutput direct) {
      direct.writeNumbers(array, byteCount);
      return;
    }
    long baseOffset = StorageType.of(array).baseOffset();
    byte[] chunk = new byte[(int) Math.min(byteCount, CHUNK_BYTES)];
    for (long offset = 0; offset < byteCount; offset += CHUNK_BYTES) {
      int chunkBytes = (int) Math.min(byteCount - offset, CHUNK_BYTES);
      MemoryOps.copy(chunk, StorageType.BYTES.baseOffset(), array, baseOffset + offset, chunkBytes);
      out.write(chunk, 0, chunkBytes);
    }
  }

  @Override
  public Object read(BytesIn<?> in, int depth) {
    int length = ValueFormat.readLength(in, elementBytes);
    long byteCount = (long) length * elementBytes;
    if (in instanceof CodecInput direct) {
      Object array = UnsafeApi.allocateUninitializedArray(elementType, length);
      direct.readNumbers(array, 0, byteCount);
      return array;
    }
    Object array = Array.newInstance(elementType, length);
    long baseOffset = StorageType.of(array).baseOffset();
    byte[] chunk = new byte[(int) Math.min(byteCount, CHUNK_BYTES)];
    for (long offset = 0; offset < byteCount; offset += CHUNK_BYTES) {
      int chunkBytes = in.read(chunk, 0, (int) Math.min(byteCount - offset, CHUNK_BYTES));
      MemoryOps.copy(array, baseOffset + offset, chunk, StorageType.BYTES.baseOffset(), chunkBytes);
    }
    return array;
  }
}
