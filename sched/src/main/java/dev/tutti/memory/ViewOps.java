package dev.tutti.memory;

import org.jspecify.annotations.Nullable;

/**
 * {@link MemoryOps} for operands of which at least one is non-contiguous. A view is packed straight
 * into contiguous memory, such as a frame, and unpacked straight from it. Between two views, and in
 * a reduction, long runs are accessed directly, and short ones through a buffer in the L1 cache.
 */
final class ViewOps {
  /** From this size, finding a run in each operand costs less than staging it. */
  private static final long MIN_DIRECT_BYTES = 512;

  /** Bounds the search for the end of a run, which another operand may then cut short. */
  private static final long MAX_STEP_BYTES = 128 << 10;

  private static final ThreadLocal<StagingBuffers> STAGING_BUFFERS = new ThreadLocal<>();
  private static final ThreadLocal<OperandRuns> RUNS = ThreadLocal.withInitial(OperandRuns::new);

  private record OperandRuns(MemoryRun target, MemoryRun left, MemoryRun right) {
    OperandRuns() {
      this(new MemoryRun(), new MemoryRun(), new MemoryRun());
    }

    void clear() {
      target.clear();
      left.clear();
      right.clear();
    }
  }

  private ViewOps() {}

  /** Copies a range of any region to unchecked memory if {@code packs}, and otherwise from it. */
  static void transfer(
      boolean packs,
      MemoryRegion region,
      long offset,
      @Nullable Object packedBase,
      long packed,
      long bytes) {
    long address = region.address() + offset;
    if (region.base() instanceof MemoryView view) {
      view.transfer(packs, address, packedBase, packed, bytes);
    } else if (region.checked()) {
      CheckedMemoryOps.transfer(packs, region, offset, packedBase, packed, bytes);
    } else {
      PackKernels.transferRun(packs, region.base(), address, packedBase, packed, bytes);
    }
  }

  static void copy(
      MemoryRegion target, long targetOffset, MemoryRegion source, long sourceOffset, long bytes) {
    if (bytes == 0) {
      return;
    }
    if (!target.checked()) {
      transfer(true, source, sourceOffset, target.base(), target.address() + targetOffset, bytes);
    } else if (!source.checked()) {
      transfer(false, target, targetOffset, source.base(), source.address() + sourceOffset, bytes);
    } else {
      MemoryRun run = RUNS.get().target;
      try {
        for (long done = 0; done < bytes; ) {
          done +=
              copyPrefix(
                  target, targetOffset + done, source, sourceOffset + done, bytes - done, run);
        }
      } finally {
        run.clear();
      }
    }
  }

  /** Copies one long run of either operand, or one staged chunk. Returns its size. */
  private static long copyPrefix(
      MemoryRegion target,
      long targetOffset,
      MemoryRegion source,
      long sourceOffset,
      long maxBytes,
      MemoryRun run) {
    run.find(target, targetOffset, maxBytes);
    if (run.isDirect(MIN_DIRECT_BYTES)) {
      transfer(true, source, sourceOffset, run.base, run.address, run.bytes);
      return run.bytes;
    }
    run.find(source, sourceOffset, maxBytes);
    if (run.isDirect(MIN_DIRECT_BYTES)) {
      transfer(false, target, targetOffset, run.base, run.address, run.bytes);
      return run.bytes;
    }
    long bytes = Math.min(maxBytes, StagingBuffers.getChunkBytes(1));
    long buffer = StagingBuffers.getForCurrentThread(STAGING_BUFFERS, bytes).left().address();
    transfer(true, source, sourceOffset, null, buffer, bytes);
    transfer(false, target, targetOffset, null, buffer, bytes);
    return bytes;
  }

  static void reduce(
      Reducer reducer,
      MemoryRegion target,
      long targetOffset,
      MemoryRegion left,
      long leftOffset,
      MemoryRegion right,
      long rightOffset,
      long bytes) {
    long unitBytes = reducer.unitBytes();
    long minDirectBytes = Math.max(MIN_DIRECT_BYTES, unitBytes);
    OperandRuns runs = RUNS.get();
    try {
      for (long done = 0, stepBytes; done < bytes; done += stepBytes) {
        runs.target.find(target, targetOffset + done, Math.min(bytes - done, MAX_STEP_BYTES));
        runs.left.find(left, leftOffset + done, runs.target.bytes);
        runs.right.find(right, rightOffset + done, runs.left.bytes);
        if (runs.right.isDirect(minDirectBytes)
            && runs.left.isDirect(0)
            && runs.target.isDirect(0)) {
          stepBytes = runs.right.bytes - runs.right.bytes % unitBytes;
          reducer.reduce(
              runs.target.base,
              runs.target.address,
              runs.left.base,
              runs.left.address,
              runs.right.base,
              runs.right.address,
              stepBytes);
        } else {
          stepBytes = Math.min(bytes - done, StagingBuffers.getChunkBytes(unitBytes));
          CheckedMemoryOps.reduceStaged(
              reducer,
              target,
              targetOffset + done,
              left,
              leftOffset + done,
              right,
              rightOffset + done,
              stepBytes);
        }
      }
    } finally {
      runs.clear();
    }
  }
}
