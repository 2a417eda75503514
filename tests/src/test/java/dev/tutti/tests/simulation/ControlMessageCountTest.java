package dev.tutti.tests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.Worlds;
import dev.tutti.data.Span;
import dev.tutti.engine.Engine;
import dev.tutti.engine.wire.EngineLimits;
import dev.tutti.transport.Transport;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ControlMessageCountTest {
  private static final int RANK_COUNT = 32;
  private static final int STALL_REPORT_MS = 20_000;

  private final SimulatedNetwork network =
      new SimulatedNetwork(RANK_COUNT, new SplittableRandom(0));
  private final List<Engine> engines = new ArrayList<>();
  private final List<Communicator> worlds = new ArrayList<>();
  private final List<String> reports = new ArrayList<>();
  private int controlMessageCount;

  @BeforeEach
  void startEngines() {
    EngineLimits limits =
        EngineLimits.forJob(RANK_COUNT, TimeUnit.MILLISECONDS.toNanos(STALL_REPORT_MS));
    for (int rank = 0; rank < RANK_COUNT; rank++) {
      Transport transport = createCountingTransport(network.getTransport(rank));
      engines.add(Engine.createManual(transport, limits, reports::add, () -> network.nowNs));
      worlds.add(Worlds.createWorld(engines.getLast(), transport));
    }
  }

  private Transport createCountingTransport(Transport delegate) {
    InvocationHandler counter =
        (_, method, arguments) -> {
          if (method.getName().equals("sendControlMessage")) {
            controlMessageCount += arguments[0].equals(Transport.ALL_RANKS) ? RANK_COUNT - 1 : 1;
          }
          return method.invoke(delegate, arguments);
        };
    return (Transport)
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {Transport.class}, counter);
  }

  @AfterEach
  void freeMemory() {
    network.sharedMemory.close();
  }

  @Test
  void shutdownSendsAFewControlMessagesForEachRank() {
    var barriers = worlds.stream().map(Communicator::barrier).toList();
    engines.forEach(Engine::beginShutdown);
    advanceMillis(3000);
    assertThat(barriers)
        .allMatch(barrier -> barrier.isDone() && !barrier.isCompletedExceptionally());
    assertThat(engines).allMatch(Engine::isShutdownComplete);
    assertThat(controlMessageCount).isBetween(4 * (RANK_COUNT - 1), 8 * RANK_COUNT);
  }

  /** The waiting rank's checks are 4 s apart by then. */
  @Test
  void rankThatReturnsNotifiesARankThatWaitsForIt() {
    var receive = worlds.get(5).receive(Span.of(new int[1]), 9, 0);
    advanceMillis(8000);
    assertThat(receive).isNotDone();
    engines.get(9).beginShutdown();
    advanceMillis(800);
    assertThat(receive).isCompletedExceptionally();
  }

  @Test
  void stalledAllToAllSamplesItsPeersAndStillFindsTheRankThatReturned() {
    var calls =
        worlds.subList(0, RANK_COUNT / 2).stream()
            .map(world ->
                world
                    .using("alltoall=linear")
                    .allToAll(Span.of(new int[RANK_COUNT]), Span.of(new int[RANK_COUNT])))
            .toList();
    advanceMillis(3000);
    // At most five checks of four queries, and their replies.
    assertThat(controlMessageCount).isBetween(1, calls.size() * 5 * 4 * 2);
    engines.getLast().beginShutdown();
    advanceMillis(1500);
    assertThat(calls).allMatch(call -> call.isCompletedExceptionally());
  }

  /** The periodic checks are 4 s apart by then, and fall outside the counted intervals. */
  @ParameterizedTest
  @ValueSource(ints = {0, 17})
  void stallOfAllRanksIsDiagnosedByAFewAndReportedOnceInEachInterval(int absentRank) {
    worlds.stream().filter(world -> world.rank() != absentRank).forEach(Communicator::barrier);
    advanceMillis(STALL_REPORT_MS - 100);
    for (int reportCount = 1; reportCount <= 2; reportCount++) {
      controlMessageCount = 0;
      advanceMillis(500);
      assertThat(controlMessageCount).isLessThan(8 * RANK_COUNT);
      assertThat(reports).hasSize(reportCount);
      assertThat(reports.getLast())
          .contains("rank 30, rank 31", "waiting for rank " + absentRank + ", which has not made");
      advanceMillis(STALL_REPORT_MS - 500);
    }
  }

  @Test
  void timeoutOfAllRanksIsDiagnosedByAFew() {
    var barriers =
        worlds.subList(1, RANK_COUNT).stream()
            .map(world -> world.withTimeout(Duration.ofSeconds(2)).barrier())
            .toList();
    advanceMillis(1990);
    assertThat(barriers).noneMatch(CompletableFuture::isDone);
    controlMessageCount = 0;
    advanceMillis(500);
    assertThat(controlMessageCount).isLessThan(8 * RANK_COUNT);
    assertThat(barriers)
        .allSatisfy(barrier ->
            assertThat(barrier.exceptionNow())
                .hasMessageContainingAll(
                    "Timed out after 2 s", "waiting for rank 0, which has not"));
  }

  private void advanceMillis(int durationMs) {
    for (int elapsedMs = 0; elapsedMs < durationMs; elapsedMs += 10) {
      network.nowNs += TimeUnit.MILLISECONDS.toNanos(10);
      engines.forEach(Engine::poll);
    }
  }
}
