package dev.tutti.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.TuttiException;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Jobs;
import dev.tutti.tests.reference.CollectiveCase;
import dev.tutti.tests.reference.CollectiveRunner;
import dev.tutti.tests.reference.CollectiveVariant;
import dev.tutti.tests.reference.RankCall;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Operations make progress whichever thread waits and by whichever method, or if none waits. */
class AsynchronousProgressTest {
  private interface CommunicatorThreadBody {
    void run(Communicator communicator, int index) throws Exception;
  }

  @ParameterizedTest
  @ValueSource(strings = {"ipc", "udp"})
  void fourThreadsEachKeepTwentyRandomCallsInFlight(String transport) {
    record InFlightCall(RankCall part, CompletableFuture<Void> future) {}
    runOnFourThreads(
        3,
        transport,
        (communicator, index) -> {
          var random = new SplittableRandom(index);
          var window = new ArrayDeque<InFlightCall>();
          for (int i = 0; i < 150 || !window.isEmpty(); i++) {
            if (i < 150) {
              RankCall part =
                  CollectiveRunner.createRankCall(
                      CollectiveCase.random(random, communicator.size(), 10_000), communicator);
              window.add(new InFlightCall(part, part.issue(communicator)));
            }
            if (window.size() == 20 || i >= 150) {
              InFlightCall done =
                  i % 2 == communicator.rank() % 2 ? window.removeFirst() : window.removeLast();
              done.future.join();
              done.part.assertResult();
            }
          }
        });
  }

  @Test
  void callersAndTheProgressThreadShareTheEngine() {
    runWithRandomWaitMethods(600);
  }

  @Tag("soak")
  @Test
  void callersAndTheProgressThreadShareTheEngineInLongRuns() {
    runWithRandomWaitMethods(30_000);
  }

  /** Threads choose at random among waits that poll the engine, waits that do not, and sleeps. */
  private static void runWithRandomWaitMethods(int roundCount) {
    runOnFourThreads(
        2,
        "ipc",
        (communicator, index) -> {
          var random = new SplittableRandom(index * 2L + communicator.rank());
          for (long round = 0; round < roundCount; round++) {
            var sum = communicator.allReduce(round * 4 + index, Op.SUM);
            switch (random.nextInt(8)) {
              case 0 -> CompletableFuture.allOf(sum).join();
              case 1 -> createCompletionLatch(sum).await();
              case 2 -> LockSupport.parkNanos(random.nextInt(1_500_000));
              case 3 -> sum.get(1, TimeUnit.MINUTES);
              case 4 -> sum.thenApply(value -> -value).join();
              case 5 -> {
                while (!sum.isDone()) {
                  LockSupport.parkNanos(1);
                }
              }
              default -> {}
            }
            assertThat(sum.join()).isEqualTo(2 * (round * 4 + index));
          }
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"ipc", "udp"})
  void aLargeAllreduceCompletesWithoutAnyCaller(String transport) {
    Jobs.runThreads(
        3,
        transport,
        world -> {
          RankCall part =
              CollectiveRunner.createRankCall(
                  CollectiveCase.of(CollectiveVariant.ALLREDUCE, 3, 1 << 19), world);
          createCompletionLatch(part.issue(world)).await();
          part.assertResult();
        });
  }

  @Test
  void aCallbackMayBlockOrJoin() {
    var registered = new CountDownLatch(1);
    Job.run(
        2,
        world -> {
          Communicator second = world.duplicate().join();
          Communicator third = world.duplicate().join();
          if (world.rank() == 1) {
            registered.await();
          }
          var release = new CompletableFuture<Void>();
          var joins = second.barrier().thenApply(_ -> second.allReduce(2L, Op.SUM).join());
          if (world.rank() == 0) {
            var blocks = world.barrier().thenRun(release::join);
            var later = createCompletionLatch(third.barrier());
            registered.countDown();
            later.await();
            release.complete(null);
            blocks.join();
          } else {
            world.barrier().join();
            Thread.sleep(50);
            third.barrier().join();
          }
          assertThat(joins.join()).isEqualTo(4);
        });
  }

  /** The interrupted rank hosts the driver, whose channels an interrupt could close. */
  @ParameterizedTest
  @ValueSource(strings = {"ipc", "udp"})
  void anInterruptStopsGetButNotJoinOrProgress(String transport) {
    var interrupted = new CountDownLatch(1);
    Jobs.runThreads(
        3,
        transport,
        world -> {
          if (world.rank() != 0) {
            interrupted.await();
          }
          var sum = world.allReduce(1L, Op.SUM);
          if (world.rank() == 0) {
            Thread.currentThread().interrupt();
            assertThatExceptionOfType(InterruptedException.class).isThrownBy(sum::get);
            interrupted.countDown();
          }
          Thread.currentThread().interrupt();
          assertThat(sum.join()).isEqualTo(3);
          CollectiveRunner.runRandomCalls(world, 1, 30, 50_000);
          assertThat(Thread.interrupted()).isTrue();
        });
  }

  /** The threads outnumber the carriers, and each depends on one thread of the other rank. */
  @Test
  void virtualThreadsWaitWithoutStarvingEachOther() {
    Job.run(
        2,
        world -> {
          var tasks = new ArrayList<Callable<Long>>();
          for (int i = 0; i < 100; i++) {
            Communicator communicator = world.duplicate().join();
            tasks.add(() ->
                communicator.allReduce(communicator.allReduce(1L, Op.SUM).join(), Op.SUM).join());
          }
          try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<Long> sum :
                threads.invokeAll(world.rank() == 0 ? tasks : tasks.reversed())) {
              assertThat(sum.get()).isEqualTo(4);
            }
          }
        });
  }

  @Test
  void noFutureFinishesWhileItsSpansAreInUse() {
    Job.run(
        2,
        world -> {
          for (int completionMethod = 0; completionMethod < 3; completionMethod++) {
            Communicator communicator = world.duplicate().join();
            long[] data = {world.rank() == 1 ? 5 : 0};
            if (world.rank() == 1) {
              world.barrier().join();
              communicator.broadcast(Span.of(data), 1).exceptionally(_ -> null).join();
              world.barrier().join();
              continue;
            }
            var pending = communicator.broadcast(Span.of(data), 1);
            switch (completionMethod) {
              case 0 -> pending.cancel(true);
              case 1 -> pending.complete(null);
              default -> pending.orTimeout(1, TimeUnit.MILLISECONDS);
            }
            Thread.sleep(50);
            boolean returnedEarly = pending.isDone();
            world.barrier().join();
            world.barrier().join();
            pending.exceptionally(_ -> null).join();
            assertThat(data[0])
                .as("completion method %d", completionMethod)
                .isEqualTo(returnedEarly ? 0 : 5);
          }
        });
  }

  @Test
  void unreferencedSpansAreNotFreedInFlight() {
    var collected = new CountDownLatch(1);
    Job.run(
        2,
        world -> {
          if (world.rank() == 0) {
            var pending = broadcastUnreferencedSpan(world);
            for (int i = 0; i < 3; i++) {
              System.gc();
              Thread.sleep(20);
              world.allocate(Datatype.INT8, 1 << 20, Arena.ofAuto()).segment().fill((byte) 9);
            }
            collected.countDown();
            pending.join();
          } else {
            collected.await();
            var data = new byte[1 << 20];
            world.broadcast(Span.of(data), 0).join();
            assertThat(data).containsOnly(1);
          }
        });
  }

  private static CompletableFuture<Void> broadcastUnreferencedSpan(Communicator world) {
    Span data = world.allocate(Datatype.INT8, 1 << 20, Arena.ofAuto());
    data.segment().fill((byte) 1);
    return world.broadcast(data, 0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @SuppressWarnings("MustBeClosedChecker") // The test controls when the arena closes.
  void arenaClosedInFlightGivesTheCorrectResultOrAnError(boolean allocated) {
    int count = 1 << 20;
    var closed = new CountDownLatch(1);
    Job.run(
        2,
        world -> {
          Arena arena = Arena.ofShared();
          Span data =
              allocated
                  ? world.allocate(Datatype.INT8, count, arena)
                  : Span.of(arena.allocate(count), Datatype.INT8);
          data.segment().fill((byte) 1);
          if (world.rank() == 1) {
            closed.await();
          }
          var pending = world.allReduce(data, Op.SUM);
          if (world.rank() == 0) {
            try {
              arena.close();
            } catch (IllegalStateException _) {
              // The operation keeps the arena open, which is also valid.
            }
            world.allocate(Datatype.INT8, count, Arena.ofAuto()).segment().fill((byte) 50);
            closed.countDown();
          }
          try {
            pending.join();
            if (world.rank() == 1) {
              assertThat(data.segment().toArray(ValueLayout.JAVA_BYTE)).containsOnly(2);
            }
          } catch (CompletionException e) {
            assertThat(e.getCause())
                .isInstanceOf(TuttiException.class)
                .hasMessageContaining("arena");
          }
        });
  }

  @Test
  void tensOfThousandsOfOperationsMayBePending() {
    var started = new CountDownLatch(1);
    Job.run(
        2,
        world -> {
          if (world.rank() == 1) {
            started.await();
          }
          var sums = LongStream.range(0, 50_000).mapToObj(i -> world.allReduce(i, Op.SUM)).toList();
          started.countDown();
          for (int i = sums.size() - 1; i >= 0; i--) {
            assertThat(sums.get(i).join()).isEqualTo(2L * i);
          }
        });
  }

  @Test
  void callsBeyondThePendingLimitAreRejectedWithTheLimit() {
    var rejected = new CountDownLatch(1);
    Job.run(
        2,
        world -> {
          if (world.rank() == 1) {
            rejected.await();
            return;
          }
          Throwable rejection =
              catchThrowable(() -> {
                for (int i = 0; i < 1_000_000; i++) {
                  world.barrier().getNow(null);
                }
              });
          rejected.countDown();
          assertThat(rejection).hasMessageContaining("pending").hasMessageFindingMatch("250,?000");
        });
  }

  /** The latch opens when {@code future} completes. Waiting on it does not poll the engine. */
  private static CountDownLatch createCompletionLatch(CompletableFuture<?> future) {
    var done = new CountDownLatch(1);
    var _ = future.whenComplete((_, _) -> done.countDown());
    return done;
  }

  /** Runs the task on four threads of each rank, each with its own communicator. */
  private static void runOnFourThreads(
      int rankCount, String transport, CommunicatorThreadBody task) {
    Jobs.runThreads(
        rankCount,
        transport,
        world -> {
          var threads =
              new ExecutorCompletionService<Void>(run -> Thread.ofPlatform().daemon().start(run));
          for (int i = 0; i < 4; i++) {
            int index = i;
            Communicator communicator = world.duplicate().join();
            var _ =
                threads.submit(() -> {
                  task.run(communicator, index);
                  return null;
                });
          }
          for (int i = 0; i < 4; i++) {
            threads.take().get();
          }
        });
  }
}
