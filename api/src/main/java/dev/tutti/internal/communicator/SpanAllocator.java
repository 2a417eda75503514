package dev.tutti.internal.communicator;

import dev.tutti.data.Datatype;
import dev.tutti.data.Span;
import dev.tutti.data.access.DataAccess;
import dev.tutti.engine.Engine;
import dev.tutti.internal.call.ArgumentChecks;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.transport.SharedMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Supplier;

/**
 * Allocates shared memory for arenas. After an arena closes, its memory is freed only when no
 * pending operation uses it, so the engine and the peers may access it without checks.
 *
 * @param currentEngine the engine whose operations may use the memory when it is freed. In an
 *     elastic job, a span outlives the engine of the attempt that allocated it
 */
public record SpanAllocator(Supplier<Engine> currentEngine, SharedMemory sharedMemory) {
  /** Shared by all jobs of the process, as the garbage collector is. */
  private static final AutoArenaLimiter AUTO_ARENA_LIMITER = new AutoArenaLimiter();

  public Span allocate(Datatype type, long count, Arena arena) {
    long maxCount = Long.MAX_VALUE / 2 / type.byteSize();
    if (count < 0 || count > maxCount) {
      throw ArgumentChecks.invalidArgument(
          "count is %d, but must be 0 to %d for type %s", count, maxCount, type);
    }
    long byteCount = count * type.byteSize();
    Runnable releaseReservation = AUTO_ARENA_LIMITER.reserve(arena, byteCount);
    long address;
    try {
      address = sharedMemory.allocate(Math.max(byteCount, 1));
    } catch (OutOfMemoryError e) {
      releaseReservation.run();
      throw e;
    }
    Runnable free =
        () -> {
          currentEngine
              .get()
              .runWhenMemoryIsUnused(address, byteCount, () -> sharedMemory.free(address));
          releaseReservation.run();
        };
    MemorySegment segment;
    try {
      segment = MemorySegment.ofAddress(address).reinterpret(byteCount, arena, _ -> free.run());
    } catch (RuntimeException e) {
      free.run();
      throw e;
    }
    segment.fill((byte) 0);
    return DataAccess.createSpan(new MemoryRegion(null, address, byteCount, segment, false), type);
  }
}
