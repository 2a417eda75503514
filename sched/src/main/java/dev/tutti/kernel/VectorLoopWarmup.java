package dev.tutti.kernel;

import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.StorageType;
import java.lang.ref.Reference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Runs a new vector loop on dummy operands until the JIT has compiled it. A loop that stays slow,
 * because the CPU lacks the instructions or the JVM lacks an optimizing compiler, is never used.
 *
 * <p>Nearly all calls are empty. They count towards compiling the loop, but not the Vector API's
 * fallback code, which the compiled loop never calls and which takes far longer to compile.
 */
final class VectorLoopWarmup {
  private static final int OPERAND_BYTES = 4096;
  private static final int PROBE_BYTES = 512;
  private static final int CALLS_PER_ROUND = 2048;
  private static final int CALLS_PER_NONEMPTY_CALL = 256;
  private static final int TIMED_CALLS = 4;
  private static final long PAUSE_NS = 5_000_000;
  private static final long TIMEOUT_NS = 5_000_000_000L;

  /** A compiled loop takes a fraction of this time; one that boxes its vectors, a multiple. */
  private static final long MAX_COMPILED_CALL_NS = 1000;

  /** The 16-bit floats need proportionally more instructions, and more allocations if boxed. */
  private static final long MAX_COMPILED_FLOAT16_CALL_NS = 5 * MAX_COMPILED_CALL_NS;

  private final long maxCallNs;
  private final AbstractVectorLoop loop;
  private final MemoryRegion target;
  private final MemoryRegion left;
  private final MemoryRegion right;

  private VectorLoopWarmup(
      BuiltinOp operator,
      ScalarType scalar,
      StorageType target,
      StorageType left,
      StorageType right) {
    maxCallNs = scalar.is16BitFloat() ? MAX_COMPILED_FLOAT16_CALL_NS : MAX_COMPILED_CALL_NS;
    loop = createVectorLoop(operator, scalar, target, left, right);
    this.target = allocateOperand(target);
    this.left = allocateOperand(left);
    this.right = allocateOperand(right);
  }

  /** Runs the warm-up on a new daemon thread, which calls {@code onCompiled} if it succeeds. */
  static void start(
      BuiltinOp operator,
      ScalarType scalar,
      StorageType target,
      StorageType left,
      StorageType right,
      Consumer<AbstractVectorLoop> onCompiled) {
    Runnable task =
        () -> {
          if (hasVectorApi()) {
            var warmup = new VectorLoopWarmup(operator, scalar, target, left, right);
            if (warmup.runUntilCompiled()) {
              onCompiled.accept(warmup.loop);
            }
          }
        };
    Thread.ofPlatform().daemon().name("tutti-vector-warmup").start(task);
  }

  static AbstractVectorLoop createVectorLoop(
      BuiltinOp operator,
      ScalarType scalar,
      StorageType target,
      StorageType left,
      StorageType right) {
    return (AbstractVectorLoop)
        new ClassSpecializer(VectorLoop.class).specialize(operator, scalar, target, left, right);
  }

  /** Looks up the class by name, since a launcher may load the module outside the boot layer. */
  private static boolean hasVectorApi() {
    try {
      Class.forName("jdk.incubator.vector.Vector");
      return true;
    } catch (ClassNotFoundException absent) {
      return false;
    }
  }

  private boolean runUntilCompiled() {
    long start = System.nanoTime();
    // Back off, to leave CPU time for the application and the JIT.
    for (long elapsedNs = 0; elapsedNs < TIMEOUT_NS; elapsedNs = System.nanoTime() - start) {
      for (int call = 0; call < CALLS_PER_ROUND; call++) {
        runLoop(call % CALLS_PER_NONEMPTY_CALL == 0 ? PROBE_BYTES : 0);
      }
      if (measureCallNs(PROBE_BYTES) < 2 * maxCallNs && measureBestCallNs() < maxCallNs) {
        return true;
      }
      LockSupport.parkNanos(PAUSE_NS + elapsedNs / 16);
    }
    return false;
  }

  /** Returns the minimum of several timings, since the operands may be evicted during a pause. */
  private long measureBestCallNs() {
    long bestNs = Long.MAX_VALUE;
    for (int call = 0; call < TIMED_CALLS; call++) {
      bestNs = Math.min(bestNs, measureCallNs(OPERAND_BYTES));
    }
    return bestNs;
  }

  private long measureCallNs(int bytes) {
    long start = System.nanoTime();
    runLoop(bytes);
    return System.nanoTime() - start;
  }

  private void runLoop(int bytes) {
    try {
      loop.reduce(
          target.base(),
          target.address(),
          left.base(),
          left.address(),
          right.base(),
          right.address(),
          bytes);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private static MemoryRegion allocateOperand(StorageType storage) {
    return MemoryRegion.of(storage.allocate(OPERAND_BYTES));
  }
}
