package dev.tutti.tests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.Worlds;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.engine.Engine;
import dev.tutti.engine.wire.EngineLimits;
import dev.tutti.transport.Transport;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Starting many short calls before joining any takes a bounded amount of work for each. */
class BurstTest {
  private static final int CALL_COUNT = 16_384;

  private final SimulatedNetwork network = new SimulatedNetwork(2, new SplittableRandom(0));
  private final List<Engine> engines = new ArrayList<>();
  private final List<Communicator> worlds = new ArrayList<>();
  private final Queue<CompletableFuture<?>> futures = new ArrayDeque<>();
  private long claimCount;
  private long frameCount;

  @BeforeEach
  void startEngines() {
    for (int rank = 0; rank < 2; rank++) {
      Transport transport = countCalls(network.getTransport(rank));
      EngineLimits limits = EngineLimits.forJob(2, Long.MAX_VALUE);
      engines.add(Engine.createManual(transport, limits, _ -> {}, () -> 0));
      worlds.add(Worlds.createWorld(engines.get(rank), transport));
    }
  }

  @AfterEach
  void freeMemory() {
    network.sharedMemory.close();
  }

  @Test
  void repliesThatFindNoCapacityAreNotAllRetried() {
    for (int rank = 0; rank < 2; rank++) {
      for (int call = 0; call < CALL_COUNT; call++) {
        startCall(rank);
        pollRank(0);
        pollRank(1 - rank);
      }
      for (int iteration = 0; rank == 0 && iteration < 4 * CALL_COUNT; iteration++) {
        pollRank(iteration % 2);
      }
    }
    completeCalls();
    assertThat(claimCount / futures.size()).isLessThan(30);
  }

  @Test
  void aRankThatStartsCallsWithoutPollingStillSendsOneFrameForEach() {
    for (int call = 0; call < CALL_COUNT; call++) {
      startCall(0);
      startCall(1);
      pollRank(1);
    }
    completeCalls();
    assertThat((double) frameCount / futures.size()).isLessThan(1.1);
  }

  private void startCall(int rank) {
    futures.add(worlds.get(rank).allReduce(Span.of(new double[16]), Op.SUM));
  }

  private void pollRank(int rank) {
    network.nowNs += 1_000_000;
    engines.get(rank).poll();
  }

  private void completeCalls() {
    for (CompletableFuture<?> future : futures) {
      while (!future.isDone()) {
        pollRank(0);
        pollRank(1);
      }
      assertThat(future).isCompleted();
    }
  }

  private Transport countCalls(Transport transport) {
    return (Transport)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Transport.class},
            (_, method, arguments) -> {
              Object result = method.invoke(transport, arguments);
              claimCount += method.getName().equals("claim") ? 1 : 0;
              frameCount += method.getName().equals("commit") && result.equals(true) ? 1 : 0;
              return result;
            });
  }
}
