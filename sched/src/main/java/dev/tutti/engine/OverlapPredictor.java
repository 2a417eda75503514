package dev.tutti.engine;

import dev.tutti.engine.state.Operation;
import dev.tutti.memory.MemoryRegion;

/**
 * Predicts from its last call whether a program computes between starting a large operation and
 * waiting for it. If so, the progress thread is woken at the start; if not, that would only take a
 * core from the caller. A data race only makes a prediction wrong.
 */
final class OverlapPredictor {
  private static final long MIN_OVERLAP_BYTES = 64 << 10;
  private static final long MIN_COMPUTE_NS = 100_000;

  private final ProgressThread progressThread;
  private boolean overlapExpected = true;
  private boolean timing;
  private long startedNs;

  OverlapPredictor(ProgressThread progressThread) {
    this.progressThread = progressThread;
  }

  void onStarted(Operation operation) {
    if (estimateBytes(operation) >= MIN_OVERLAP_BYTES && !operation.isComplete()) {
      if (overlapExpected) {
        progressThread.wake();
      }
      timing = true;
      startedNs = System.nanoTime();
    }
  }

  /** A single call's last slot is its output. */
  private static long estimateBytes(Operation operation) {
    MemoryRegion[] slots = operation.slots;
    if (slots.length == 0 || operation.call.signature.isBatch()) {
      return operation.schedule.getMessageBytes();
    }
    return slots[slots.length - 1].bytes();
  }

  void onWait() {
    if (timing) {
      timing = false;
      overlapExpected = System.nanoTime() - startedNs > MIN_COMPUTE_NS;
    }
  }
}
