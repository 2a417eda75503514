package dev.tutti.memory;

import static dev.tutti.shaded.agrona.UnsafeApi.getIntUnaligned;
import static dev.tutti.shaded.agrona.UnsafeApi.getLongUnaligned;
import static dev.tutti.shaded.agrona.UnsafeApi.putIntUnaligned;
import static dev.tutti.shaded.agrona.UnsafeApi.putLongUnaligned;

import org.jspecify.annotations.Nullable;

/** Copies equally spaced runs of unchecked memory, with a loop for each common element size. */
final class StridedKernels {
  private StridedKernels() {}

  static void copy(
      @Nullable Object targetBase,
      long target,
      long targetStride,
      @Nullable Object sourceBase,
      long source,
      long sourceStride,
      long runCount,
      long runBytes) {
    if (runBytes == Long.BYTES) {
      for (; runCount > 0; runCount--, target += targetStride, source += sourceStride) {
        putLongUnaligned(targetBase, target, getLongUnaligned(sourceBase, source));
      }
    } else if (runBytes == Integer.BYTES) {
      for (; runCount > 0; runCount--, target += targetStride, source += sourceStride) {
        putIntUnaligned(targetBase, target, getIntUnaligned(sourceBase, source));
      }
    } else if (runBytes > MemoryOps.MAX_WORD_COPY_BYTES) {
      for (; runCount > 0; runCount--, target += targetStride, source += sourceStride) {
        PackKernels.copyRun(targetBase, target, sourceBase, source, runBytes);
      }
    } else {
      for (; runCount > 0; runCount--, target += targetStride, source += sourceStride) {
        MemoryOps.copy(targetBase, target, sourceBase, source, runBytes);
      }
    }
  }
}
