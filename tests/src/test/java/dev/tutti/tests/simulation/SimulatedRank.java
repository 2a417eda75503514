package dev.tutti.tests.simulation;

import dev.tutti.Communicator;
import dev.tutti.Worlds;
import dev.tutti.data.Span;
import dev.tutti.engine.Engine;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.wire.EngineLimits;
import dev.tutti.tests.reference.SpanFactory;
import dev.tutti.tests.reference.ViewFactory;
import dev.tutti.tests.simulation.SimulatedProgram.InjectedFault;
import dev.tutti.tests.simulation.SimulatedProgram.ProgramStatement;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** One simulated rank: the real engine and API, and a program that never blocks the thread. */
final class SimulatedRank {
  private static final Duration TIMEOUT = Duration.ofSeconds(1);
  private static final Duration SLEEP_DURATION = Duration.ofSeconds(3);

  /** A started call, with the index of its communicator. */
  record StartedCall(int communicator, CompletableFuture<?> future) {}

  final int rank;
  final List<StartedCall> startedCalls = new ArrayList<>();
  final List<String> stallReports = new ArrayList<>();
  Failure shutdownFailure;
  boolean terminated;

  /** Whether this rank injected the fault where another rank can detect it. */
  boolean faultInjected;

  /** The sequence of split colors of each communicator, which identifies it across ranks. */
  final List<String> colorPaths = new ArrayList<>(List.of(""));

  private final SimulatedNetwork network;
  private final SimulatedProgram program;
  private final SplittableRandom random;
  private final Engine engine;
  private final List<CompletableFuture<Communicator>> communicators = new ArrayList<>();
  private final Arena arena = Arena.ofConfined();
  private final int maxPendingCalls;
  private int nextIndex;
  private long wakeNs = -1;

  SimulatedRank(
      int rank,
      SimulatedNetwork network,
      EngineLimits limits,
      SimulatedProgram program,
      SplittableRandom random) {
    this.rank = rank;
    this.network = network;
    this.program = program;
    this.random = random;
    engine =
        Engine.createManual(
            network.getTransport(rank), limits, stallReports::add, () -> network.nowNs);
    communicators.add(
        CompletableFuture.completedFuture(Worlds.createWorld(engine, network.getTransport(rank))));
    maxPendingCalls = 1 << random.nextInt(6);
  }

  /** Runs a statement or polls the engine, and returns whether any work was done. */
  boolean step() {
    if (engine.isShutdownComplete()) {
      shutdownFailure = engine.close();
      arena.close();
      terminated = true;
      return true;
    }
    return (random.nextInt(3) > 0 && runNextStatement()) || engine.poll() > 0;
  }

  private boolean runNextStatement() {
    long pendingCount = startedCalls.stream().filter(call -> isRunning(call.future)).count();
    if (nextIndex == program.statements().size()) {
      return pendingCount == 0 && startShutdown();
    }
    if (nextIndex > program.statements().size() || pendingCount >= maxPendingCalls) {
      return false;
    }
    ProgramStatement statement = program.statements().get(nextIndex);
    CompletableFuture<Communicator> communicator = communicators.get(statement.communicator());
    if (program.fault() == InjectedFault.NONE
        ? isRunning(communicator)
        : isRunning(communicators.getLast())) {
      return false;
    }
    // A failure applies from the rank's oldest pending call, so a split must not follow one.
    if (program.fault() != InjectedFault.NONE && statement.call() == null && pendingCount > 0) {
      return false;
    }
    if (communicator.isCompletedExceptionally()) {
      SimulationRun.require(
          program.fault() == InjectedFault.CRASH, "a split before the fault failed");
      return startShutdown();
    }
    if (nextIndex == program.faultIndex()) {
      return injectFault(statement, communicator.resultNow(), pendingCount);
    }
    return recordCall(
        statement,
        statement.call() == null
            ? startSplit(statement, communicator.resultNow())
            : statement.call().start(communicator.resultNow(), chooseSpanFactory()));
  }

  private boolean injectFault(
      ProgramStatement statement, Communicator communicator, long pendingCount) {
    boolean isFaultyRank = rank == program.faultyRank();
    faultInjected =
        isFaultyRank && (communicator.size() > 1 || program.fault() == InjectedFault.CRASH);
    return switch (program.fault()) {
      case MISMATCH ->
          recordCall(
              statement,
              SimulatedCalls.createMismatched(statement.seed(), isFaultyRank)
                  .start(communicator, chooseSpanFactory()));
      case REJECTION ->
          recordCall(
              statement, isFaultyRank ? startRejectedCall(communicator) : communicator.barrier());
      case TIMEOUT ->
          pendingCount == 0
              && !(isFaultyRank && isSleeping())
              && recordCall(statement, communicator.withTimeout(TIMEOUT).barrier());
      case EARLY_RETURN ->
          isFaultyRank
              ? pendingCount == 0 && startShutdown()
              : recordCall(statement, communicator.barrier());
      case CRASH -> isFaultyRank ? crash() : recordCall(statement, communicator.barrier());
      case NONE -> throw new AssertionError();
    };
  }

  private boolean recordCall(ProgramStatement statement, CompletableFuture<?> future) {
    nextIndex++;
    return startedCalls.add(new StartedCall(statement.communicator(), future));
  }

  private CompletableFuture<?> startSplit(ProgramStatement statement, Communicator communicator) {
    var choices = new SplittableRandom(statement.seed());
    int colorCount = 1 + choices.nextInt(3);
    int[] colors = choices.ints(communicator.size(), 0, colorCount).toArray();
    int[] keys = choices.ints(communicator.size(), -2, 2).toArray();
    int oldRank = communicator.rank();
    int size = 0;
    int newRank = 0;
    for (int other = 0; other < communicator.size(); other++) {
      if (colors[other] == colors[oldRank]) {
        size++;
        newRank +=
            keys[other] < keys[oldRank] || (keys[other] == keys[oldRank] && other < oldRank)
                ? 1
                : 0;
      }
    }
    var expected = List.of(newRank, size);
    colorPaths.add(colorPaths.get(statement.communicator()) + "/" + colors[oldRank]);
    communicators.add(communicator.split(colors[oldRank], keys[oldRank]));
    return communicators
        .getLast()
        .thenAccept(part ->
            SimulationRun.require(
                expected.equals(List.of(part.rank(), part.size())),
                "incorrect rank or size after split"));
  }

  private static CompletableFuture<?> startRejectedCall(Communicator communicator) {
    try {
      return communicator
          .broadcast(Span.of(new int[1]), -1)
          .thenRun(() -> SimulationRun.require(false, "root -1 was accepted"));
    } catch (IllegalArgumentException expected) {
      return communicator.barrier();
    }
  }

  private boolean isSleeping() {
    wakeNs = wakeNs < 0 ? network.nowNs + SLEEP_DURATION.toNanos() : wakeNs;
    return network.nowNs < wakeNs;
  }

  private boolean startShutdown() {
    nextIndex = Integer.MAX_VALUE;
    engine.beginShutdown();
    return true;
  }

  private boolean crash() {
    network.getTransport(rank).close();
    startedCalls.clear();
    terminated = true;
    return true;
  }

  private SpanFactory chooseSpanFactory() {
    return random.nextInt(4) == 0
        ? new ViewFactory(random.split(), List.of(chooseMemoryKind(), chooseMemoryKind()))
        : chooseMemoryKind();
  }

  private SpanFactory chooseMemoryKind() {
    Communicator world = communicators.getFirst().resultNow();
    return switch (random.nextInt(5)) {
      case 0, 1 -> SpanFactory.ARRAYS;
      case 2 -> random.nextInt(8) == 0 ? SpanFactory.SEGMENTS : SpanFactory.ARRAYS;
      default -> (type, count) -> world.allocate(type, count, arena);
    };
  }

  /** Unlike {@code isDone}, this does not poll the engine. */
  static boolean isRunning(CompletableFuture<?> future) {
    return future.state() == Future.State.RUNNING;
  }
}
