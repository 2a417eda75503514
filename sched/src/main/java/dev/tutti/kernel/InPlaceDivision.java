package dev.tutti.kernel;

import dev.tutti.memory.MemoryOps;
import dev.tutti.memory.StorageType;
import org.jspecify.annotations.Nullable;

/** Divides floats by a constant. It stages them in arrays, whose loops the JIT vectorizes. */
final class InPlaceDivision extends InPlaceReducer {
  private static final int CHUNK_BYTES = 8192;
  private static final ThreadLocal<float[]> FLOATS =
      ThreadLocal.withInitial(() -> new float[CHUNK_BYTES / Float.BYTES]);
  private static final ThreadLocal<double[]> DOUBLES =
      ThreadLocal.withInitial(() -> new double[CHUNK_BYTES / Double.BYTES]);

  private final ScalarType scalar;
  private final float divisor;

  InPlaceDivision(ScalarType scalar, float divisor) {
    this.scalar = scalar;
    this.divisor = divisor;
  }

  @Override
  public long unitBytes() {
    return scalar.bytes();
  }

  @Override
  void apply(@Nullable Object base, long address, long bytes) {
    Object chunk = scalar == ScalarType.FLOAT32 ? FLOATS.get() : DOUBLES.get();
    long chunkAddress = StorageType.of(chunk).baseOffset();
    for (long offset = 0; offset < bytes; offset += CHUNK_BYTES) {
      int chunkBytes = (int) Math.min(CHUNK_BYTES, bytes - offset);
      MemoryOps.copy(chunk, chunkAddress, base, address + offset, chunkBytes);
      divideChunk(chunk, chunkAddress, chunkBytes / scalar.bytes());
      MemoryOps.copy(base, address + offset, chunk, chunkAddress, chunkBytes);
    }
  }

  private void divideChunk(Object chunk, long chunkAddress, int count) {
    if (chunk instanceof float[] floats) {
      for (int i = 0; i < count; i++) {
        floats[i] /= divisor;
      }
      return;
    }
    var doubles = (double[]) chunk;
    if (scalar == ScalarType.FLOAT64) {
      for (int i = 0; i < count; i++) {
        doubles[i] /= divisor;
      }
    } else {
      for (int i = 0; i < count; i++) {
        long target = chunkAddress + (long) i * scalar.bytes();
        DoubleDouble.divide(chunk, target, doubles[2 * i], doubles[2 * i + 1], divisor);
      }
    }
  }
}
