package dev.tutti.tests.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.Communicator;
import dev.tutti.Worlds;
import dev.tutti.data.Span;
import dev.tutti.engine.Engine;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.state.Group;
import dev.tutti.engine.wire.EngineLimits;
import dev.tutti.internal.call.CallIssuer;
import dev.tutti.internal.future.OperationFuture;
import dev.tutti.internal.message.PointToPointCalls;
import dev.tutti.transport.Transport;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Event orders around a group failure that random programs rarely produce. */
class GroupFailureOrderTest {
  private static final int RANK_COUNT = 3;

  private final SimulatedNetwork network =
      new SimulatedNetwork(RANK_COUNT, new SplittableRandom(0));
  private final List<Engine> engines = new ArrayList<>();
  private final List<Communicator> worlds = new ArrayList<>();

  @BeforeEach
  void startEngines() {
    EngineLimits limits = EngineLimits.forJob(RANK_COUNT, Long.MAX_VALUE);
    for (int rank = 0; rank < RANK_COUNT; rank++) {
      engines.add(
          Engine.createManual(network.getTransport(rank), limits, _ -> {}, () -> network.nowNs));
      worlds.add(Worlds.createWorld(engines.get(rank), network.getTransport(rank)));
    }
  }

  @AfterEach
  void freeMemory() {
    network.sharedMemory.close();
  }

  @Test
  void messageForAGroupThatFailedBeforeItsCreationIsDiscarded() {
    var splits = worlds.stream().map(Communicator::barrier).toList();
    advanceOneSecond();
    Group sendersGroup = createPairGroup(splits.get(0), 0);
    network.getTransport(1).frameDeliveryPaused = true;
    var sent =
        PointToPointCalls.send(
            new CallIssuer(engines.get(0), sendersGroup.rootContext()), Span.of(new int[1]), 1, 0);
    advanceOneSecond();
    assertThat(sent).isCompleted();

    engines
        .get(0)
        .breakGroup(
            sendersGroup,
            new Failure(Failure.FailureKind.RANK_FAILED, List.of(), "injected failure").markRead());
    advanceOneSecond();
    network.getTransport(1).frameDeliveryPaused = false;
    advanceOneSecond();
    Group receiversGroup = createPairGroup(splits.get(1), 1);

    assertShutsDownWithoutUnreportedFailure();
    // Keeps the group reachable until here, since the engine discards an unreferenced group.
    assertThat(receiversGroup.rank()).isOne();
  }

  /** The gather precedes the failure on rank 0, so it stays pending, but rank 2 never calls it. */
  @Test
  void pendingCallOnAFailedCommunicatorFails() {
    Span one = Span.of(new int[1]);
    var contribution = worlds.get(0).using("gather=linear").gather(one, (Span) null, 1);
    var gathered =
        worlds.get(1).using("gather=linear").gather(one, Span.of(new int[RANK_COUNT]), 1);
    advanceOneSecond();
    assertThat(contribution).isCompleted();
    assertThat(gathered).isNotDone();

    assertThatIllegalArgumentException().isThrownBy(() -> worlds.get(0).broadcast(one, RANK_COUNT));
    for (int second = 0; second < 5; second++) {
      advanceOneSecond();
    }

    assertThat(gathered).isCompletedExceptionally();
    assertThat(gathered.exceptionNow()).hasMessageContaining("Rank 0 had a call refused");
    assertShutsDownWithoutUnreportedFailure();
  }

  /** Rank 1 waits for rank 0, whose call failed on a notification that rank 1 has not received. */
  @Test
  void failureIsNotAttributedToTheRankNotifiedFirst() {
    Transport port = network.getTransport(2);
    List<byte[]> delayed = new ArrayList<>();
    InvocationHandler delayToRankOne =
        (_, method, arguments) -> {
          if (method.getName().equals("sendControlMessage")
              && arguments[0].equals(Transport.ALL_RANKS)) {
            delayed.add((byte[]) arguments[1]);
            return method.invoke(port, 0, arguments[1]);
          }
          return method.invoke(port, arguments);
        };
    var delayingTransport =
        (Transport)
            Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Transport.class}, delayToRankOne);
    EngineLimits limits = EngineLimits.forJob(RANK_COUNT, Long.MAX_VALUE);
    engines.set(2, Engine.createManual(delayingTransport, limits, _ -> {}, () -> network.nowNs));
    var relayed = worlds.get(0).using("bcast=chain").broadcast(Span.of(new int[1]), 2);
    var last = worlds.get(1).using("bcast=chain").broadcast(Span.of(new int[1]), 2);

    engines
        .get(2)
        .breakGroup(
            engines.get(2).world(),
            new Failure(Failure.FailureKind.RANK_FAILED, List.of(), "injected failure").markRead());
    advanceOneSecond();
    assertThat(relayed).isCompletedExceptionally();
    assertThat(delayed).isNotEmpty();
    delayed.forEach(controlMessage -> port.sendControlMessage(1, controlMessage));
    advanceOneSecond();

    assertThat(last.exceptionNow()).hasMessage("injected failure");
  }

  /** Creates the group of ranks 0 and 1 as a split does, at a time that the test controls. */
  private Group createPairGroup(CompletableFuture<Void> call, int rank) {
    return engines
        .get(rank)
        .createGroup(((OperationFuture<?>) call).getOperation(), 0, "pair", new int[] {0, 1});
  }

  private void assertShutsDownWithoutUnreportedFailure() {
    engines.forEach(Engine::beginShutdown);
    advanceOneSecond();
    assertThat(engines).allMatch(Engine::isShutdownComplete).map(Engine::close).containsOnlyNulls();
  }

  private void advanceOneSecond() {
    for (int ms = 0; ms < 1000; ms++) {
      engines.forEach(Engine::poll);
      network.nowNs += 1_000_000;
    }
  }
}
