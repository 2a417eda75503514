package dev.tutti.tests.simulation;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.Worlds;
import dev.tutti.data.Span;
import dev.tutti.engine.Engine;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.call.CompiledCall;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.state.CollectiveOperation;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.PointToPointEnvelope;
import dev.tutti.engine.wire.EngineLimits;
import dev.tutti.internal.future.OperationFuture;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.shaded.agrona.BufferUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Stall reports and failure messages under the default stall interval, on a simulated clock. */
@Timeout(60)
class StallReportTest {
  private static final String CALLBACK_RULE = "A call in a callback matches only the same callback";

  private final SimulatedNetwork network = new SimulatedNetwork(2, new SplittableRandom(0));
  private final List<Engine> engines = new ArrayList<>();
  private final List<Communicator> worlds = new ArrayList<>();
  private final List<String> reports = new CopyOnWriteArrayList<>();

  @BeforeEach
  void startEngines() {
    EngineLimits limits = EngineLimits.forJob(2, SECONDS.toNanos(30));
    for (int rank = 0; rank < 2; rank++) {
      engines.add(
          Engine.createManual(
              network.getTransport(rank), limits, reports::add, () -> network.nowNs));
      worlds.add(Worlds.createWorld(engines.get(rank), network.getTransport(rank)));
    }
  }

  @AfterEach
  void freeMemory() {
    network.sharedMemory.close();
  }

  @Test
  void stallReportsRepeatAtDoublingIntervals() {
    var barrier = worlds.get(0).barrier();
    advanceClock(250_000);
    assertThat(reports)
        .map(report -> report.replaceAll("(?s)No progress for (\\d+).*", "$1"))
        .containsExactly("30", "60", "120", "240");
    assertThat(barrier).isNotDone();
  }

  @Test
  void framesThatDoNotArriveAreReportedAsSuch() {
    network.getTransport(1).frameDeliveryPaused = true;
    var barriers = worlds.stream().map(Communicator::barrier).toList();
    advanceClock(35_000);
    assertThat(reports)
        .singleElement()
        .asString()
        .contains("frames that rank 0 sent to rank 1 have not arrived")
        .doesNotContain("wait for each other");
    network.getTransport(1).frameDeliveryPaused = false;
    advanceClock(100);
    assertThat(barriers).allSatisfy(barrier -> assertThat(barrier).isCompleted());
  }

  @Test
  void aReceiveThatNobodyWaitsForDoesNotStall() {
    var _ = worlds.get(0).receive(Span.of(new int[1]), 1, 0);
    advanceClock(35_000);
    assertThat(reports).isEmpty();
  }

  @Test
  void aReceiveWithForeignDependentsStallsAndNamesTheUnmatchedMessage() {
    var listener =
        new Operation.CompletionListener() {
          @Override
          public void onFinished(Operation operation) {
            throw new AssertionError(
                "No message has tag 8, but the probe ended with " + operation.failure());
          }

          @Override
          public boolean hasForeignDependents() {
            return true;
          }
        };
    Engine engine = engines.get(1);
    var signature = new CallSignature(0, () -> "probe(tag 8)");
    engine.start(
        PointToPointEnvelope.createReceive(0, 8, null)
            .createOperation(
                engine.world(), signature, MemoryRegion.NONE, Operation.NO_TIMEOUT, listener),
        0);
    var _ = worlds.get(0).send(Span.of(new int[1]), 1, 7);
    advanceClock(35_000);
    assertThat(reports)
        .singleElement()
        .asString()
        .contains("called by rank 1", "rank 1 has an unmatched message from rank 0 with tag 7")
        .doesNotContain(CALLBACK_RULE);
  }

  @Test
  void aWrongTagUnderTheJdksAllOfIsReported() {
    for (Communicator world : worlds) {
      int peer = 1 - world.rank();
      var _ =
          CompletableFuture.allOf(
              world.send(Span.of(new int[1]), peer, 7),
              world.receive(Span.of(new int[1]), peer, 8));
    }
    advanceClock(35_000);
    assertThat(reports)
        .singleElement()
        .asString()
        .contains("No progress for 30 s", "rank 1 has an unmatched message from rank 0 with tag 7");
  }

  @Test
  void allReceivesFromARankThatHasLeftFailAtOnce() {
    var receives =
        IntStream.range(0, 20)
            .mapToObj(tag -> worlds.get(0).receive(Span.of(new int[1]), 1, tag))
            .toList();
    advanceClock(10_000);
    engines.get(1).beginShutdown();
    advanceClock(100);
    assertThat(receives).allSatisfy(StallReportTest::assertPeerHasLeft);

    var laterReceive = worlds.get(0).receive(Span.of(new int[1]), 1, 0);
    advanceClock(10);
    assertPeerHasLeft(laterReceive);
  }

  @Test
  void aStallReportStatesTheCallbackRuleOfAnotherRank() {
    CompiledCall task = createBarrierTask(1);
    startInCallback(1, task, Operation.NO_TIMEOUT);
    var _ = worlds.get(0).barrier();
    advanceClock(35_000);
    assertThat(reports)
        .hasSize(2)
        .allSatisfy(report ->
            assertThat(report)
                .contains("in the callback at Heat.java:42")
                .containsOnlyOnce(CALLBACK_RULE));
  }

  @Test
  void aTimeoutStatesTheCallbackRule() {
    Operation operation = startInCallback(0, createBarrierTask(0), SECONDS.toNanos(1));
    advanceClock(2_000);
    Failure failure = Objects.requireNonNull(operation.failure());
    assertThat(failure.message()).startsWith("Timed out").containsOnlyOnce(CALLBACK_RULE);
    assertThat(failure.ranks()).containsExactly(1);
  }

  @Test
  void aCallThatCannotFinishStatesTheCallbackRule() {
    Operation operation = startInCallback(0, createBarrierTask(0), Operation.NO_TIMEOUT);
    engines.get(1).beginShutdown();
    advanceClock(2_000);
    assertThat(Objects.requireNonNull(operation.failure()).message())
        .containsOnlyOnce(CALLBACK_RULE);
  }

  @Test
  void unmatchedMessageIsDescribedByItsSendersContext() {
    var broadcasts = worlds.stream().map(world -> world.broadcast(Span.of(new int[1]), 0)).toList();
    advanceClock(100);
    CompiledCall task = ((OperationFuture<?>) broadcasts.getFirst()).getOperation().call();
    MemoryRegion contents =
        new MemoryRegion(new int[1], BufferUtil.ARRAY_BASE_OFFSET, Integer.BYTES, null, false);
    startInCallback(0, task, Operation.NO_TIMEOUT, contents, contents);
    engines.forEach(Engine::beginShutdown);
    advanceClock(1_000);
    assertThat(Objects.requireNonNull(engines.get(1).close()).message())
        .startsWith("Mismatched collectives on communicator world in the callback at Heat.java:42")
        .containsOnlyOnce(CALLBACK_RULE);
  }

  @Test
  void theDescriptionListsPendingCallsAndTheLastCall() {
    var _ = worlds.get(0).barrier();
    var description = CompletableFuture.supplyAsync(engines.get(0)::describePendingOperations);
    while (!description.isDone()) {
      advanceClock(10);
    }
    assertThat(description.join())
        .contains(
            "pending on communicator world, call 1: barrier()", "its last call was barrier()");
  }

  @Test
  void theDescriptionDoesNotWaitForTheEnginesLock() {
    Engine engine = engines.get(0);
    assertThat(
            engine.query(
                () -> CompletableFuture.supplyAsync(engine::describePendingOperations).join()))
        .contains("the engine does not respond", "it has made no call");
  }

  private static void assertPeerHasLeft(CompletableFuture<?> receive) {
    assertThat(receive.exceptionNow())
        .hasMessageContainingAll("Cannot finish", "rank 1, which has left");
  }

  private CompiledCall createBarrierTask(int rank) {
    var barriers = worlds.stream().map(Communicator::barrier).toList();
    advanceClock(100);
    return ((OperationFuture<?>) barriers.get(rank)).getOperation().call();
  }

  private Operation startInCallback(
      int rank, CompiledCall task, long timeoutNs, MemoryRegion... slots) {
    Engine engine = engines.get(rank);
    MatchContext context = engine.world().rootContext().createCallbackContext(1, "Heat.java:42");
    var operation = new CollectiveOperation(context, task, slots, timeoutNs, null);
    engine.start(operation, 0);
    return operation;
  }

  private void advanceClock(long durationMs) {
    for (long elapsedMs = 0; elapsedMs < durationMs; elapsedMs++) {
      network.nowNs += MILLISECONDS.toNanos(1);
      engines.forEach(Engine::poll);
    }
  }
}
