package dev.tutti.tests.views;

import static dev.tutti.data.Datatype.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.Plan;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.data.access.DataAccess;
import dev.tutti.memory.MemoryOps;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.tests.Jobs;
import java.lang.foreign.Arena;
import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Arenas that close under a view, and cancellation, are as safe as for a contiguous span. */
class ViewLifetimeTest {
  /** Too long for the eager protocol, so a send reads its memory only after the receive starts. */
  private static final int COUNT = 1 << 16;

  private static final long ONES = 0x0101_0101_0101_0101L;

  @Test
  void allocatedMemoryIsNotReusedWhileAViewOfItIsSent() {
    Job.run(
        2,
        world -> {
          if (world.rank() == 0) {
            CompletableFuture<Void> sent;
            try (Arena arena = Arena.ofShared()) {
              Span[] blocks = new Span[4];
              for (int n = 0; n < blocks.length; n++) {
                blocks[n] = world.allocate(INT64, COUNT, arena);
                blocks[n].segment().fill((byte) 1);
              }
              Span strided = blocks[3].selectStrided(COUNT / 2, 1, 2);
              sent = world.send(Span.concat(blocks[0], blocks[1], blocks[2], strided), 1, 0);
            }
            for (int n = 0; n < 4; n++) {
              world.allocate(INT64, COUNT, Arena.ofAuto());
            }
            world.barrier().join();
            sent.join();
          } else {
            world.barrier().join();
            long[] received = new long[3 * COUNT + COUNT / 2];
            world.receive(Span.of(received), 0, 0).join();
            assertThat(received).containsOnly(ONES);
          }
        });
  }

  @Test
  void aSendFromAViewOfAClosedSegmentFails() {
    Job.run(
        2,
        world -> {
          Communicator data = world.duplicate().join();
          CompletableFuture<?> pending;
          if (world.rank() == 0) {
            try (Arena arena = Arena.ofShared()) {
              pending = data.send(createView(Span.of(arena.allocate(16L * COUNT), INT64)), 1, 0);
            }
            world.barrier().join();
          } else {
            world.barrier().join();
            pending = data.receive(Span.of(new long[COUNT + 1]), 0, 0);
          }
          assertThat(Jobs.awaitFailure(pending)).hasMessageContaining("arena was closed");
        });
  }

  @Test
  void aViewOfAClosedArenaIsNeverAccessed() {
    Job.run(
        1,
        world -> {
          Span view;
          Plan plan;
          CompletableFuture<?> receive;
          Communicator data = world.duplicate().join();
          try (Arena arena = Arena.ofShared()) {
            view = createView(world.allocate(INT64, 2L * COUNT, arena));
            plan = world.duplicate().join().plans().allReduce(view, Op.SUM);
            receive = data.receive(view, 0, 0);
          }
          assertThatIllegalStateException().isThrownBy(plan::run).withMessageContaining("closed");
          var sent = data.send(Span.of(new long[COUNT]), 0, 0);
          assertThat(Jobs.awaitFailure(receive)).hasMessageContaining("arena was closed");
          sent.handle((_, _) -> null).join();

          // The engine applies this guard to an operation that starts after its arguments' checks.
          MemoryRegion guarded = DataAccess.getMemory(view).guardIfClosed();
          MemoryRegion target = DataAccess.getMemory(Span.of(new long[1]));
          assertThatIllegalStateException()
              .isThrownBy(() -> MemoryOps.copy(target, 0, guarded, 16, 8));
        });
  }

  @Test
  void aCancelledReceiveLeavesItsViewUnchanged() {
    Job.run(
        1,
        world -> {
          long[][] rows = new long[2][2];
          assertThat(world.receive(Span.of(rows), 0, 0).cancel(true)).isTrue();
          long[] received = new long[4];
          world.send(Span.of(new long[] {1, 2, 3, 4}), 0, 0).join();
          world.receive(Span.of(received), 0, 0).join();
          assertThat(received).containsExactly(1, 2, 3, 4);
          assertThat(rows).isDeepEqualTo(new long[2][2]);
        });
  }

  @Test
  void cachedResultsAndThreadsKeepNoArrayReachable() {
    long[] array = new long[8];
    var reference = new WeakReference<>(array);
    Span target = Span.of(new long[8]).selectStrided(4, 1, 2);
    target.copyFrom(Span.of(array).selectStrided(4, 1, 2));
    array = null;
    while (!reference.refersTo(null)) {
      System.gc();
    }
    assertThat(target.count()).isEqualTo(4);
  }

  private static Span createView(Span span) {
    return Span.concat(Span.of(new long[1]), span.selectStrided(COUNT, 1, 2));
  }
}
