package dev.tutti.tests.futures;

import static dev.tutti.tests.futures.StageMethod.widen;

import dev.tutti.Communicator;
import dev.tutti.Futures;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * A random graph of calls and stages that every rank builds alike. Each node makes an allreduce of
 * the same shape, so only its value shows whether it met the same node on the other ranks.
 */
record StageGraph(List<GraphNode> nodes) {
  /** What a node's future is made from. */
  enum NodeOrigin {
    COLLECTIVE,
    MESSAGE,
    HALF_COLLECTIVE,
    ALL_OF,
    ANY_OF,
    STAGE
  }

  /** {@code nested} is a graph that the callback builds; {@code fails} is the future's outcome. */
  record GraphNode(
      int id,
      NodeOrigin origin,
      int source,
      int other,
      StageMethod method,
      int executor,
      boolean runsCallback,
      boolean callbackThrows,
      boolean fails,
      StageGraph nested) {}

  /** One rank's surroundings, and the sum that each node has obtained there. */
  record RankEnvironment(
      Communicator world, Communicator half, TestExecutors executors, Map<Integer, Long> sums) {}

  private static final StageGraph EMPTY = new StageGraph(List.of());

  static StageGraph generate(SplittableRandom random, int nodeCount, int depth) {
    List<GraphNode> nodes = new ArrayList<>();
    while (nodes.size() < nodeCount) {
      int id = random.nextInt(Integer.MAX_VALUE);
      NodeOrigin origin =
          NodeOrigin.values()[
              nodes.isEmpty() ? random.nextInt(3) : Math.min(random.nextInt(14), 5)];
      int source = nodes.isEmpty() ? 0 : random.nextInt(nodes.size());
      int other = nodes.isEmpty() ? 0 : random.nextInt(nodes.size());
      boolean sourceFails = !nodes.isEmpty() && nodes.get(source).fails;
      boolean otherFails = !nodes.isEmpty() && nodes.get(other).fails;
      StageMethod method = StageMethod.values()[random.nextInt(StageMethod.values().length)];
      boolean isStage = origin == NodeOrigin.STAGE;
      if ((origin == NodeOrigin.ANY_OF || (isStage && method.needsEither()))
          && sourceFails != otherFails) {
        continue; // The outcome would depend on timing.
      }
      boolean inputFails = sourceFails || (otherFails && (!isStage || method.needsBoth()));
      boolean runs = isStage && method.runsCallback(inputFails);
      boolean throwing = runs && random.nextInt(5) == 0;
      boolean fails =
          switch (origin) {
            case COLLECTIVE, MESSAGE, HALF_COLLECTIVE -> false;
            case ALL_OF, ANY_OF -> inputFails;
            case STAGE ->
                throwing || (inputFails && (!runs || method == StageMethod.WHEN_COMPLETE));
          };
      StageGraph nested =
          runs && depth > 0 && random.nextInt(4) == 0 ? generate(random, 4, depth - 1) : EMPTY;
      // A callback that blocks on an executor's only thread can deadlock by itself.
      boolean mayBlock = !method.composes() || nested != EMPTY;
      int executor = random.nextInt(mayBlock ? TestExecutors.UNBOUNDED_COUNT : TestExecutors.COUNT);
      nodes.add(
          new GraphNode(
              id, origin, source, other, method, executor, runs, throwing, fails, nested));
    }
    return new StageGraph(nodes);
  }

  /** The sequential reference. */
  void computeExpectedSums(int rankCount, Map<Integer, Long> sums) {
    for (GraphNode node : nodes) {
      if (node.origin == NodeOrigin.COLLECTIVE || node.runsCallback) {
        sums.put(node.id, (long) node.id * rankCount);
        node.nested.computeExpectedSums(rankCount, sums);
      }
    }
  }

  /** Starts every node, and returns for each a future of whether it failed. */
  List<CompletableFuture<Boolean>> start(RankEnvironment rank) {
    List<CompletableFuture<Object>> futures = new ArrayList<>();
    List<CompletableFuture<Boolean>> outcomes = new ArrayList<>();
    for (GraphNode node : nodes) {
      CompletableFuture<Object> future = widen(start(node, futures, rank));
      delayAtRandom();
      // What only some ranks attach must not disturb the others.
      switch (ThreadLocalRandom.current().nextInt(12)) {
        case 0 -> future = future.thenCompose(CompletableFuture::completedFuture);
        case 1 -> future = future.whenCompleteAsync((_, _) -> delayAtRandom());
        case 2 -> future = future.orTimeout(1, TimeUnit.HOURS);
        default -> {}
      }
      futures.add(future);
      outcomes.add(future.handle((_, error) -> error != null));
    }
    return outcomes;
  }

  private static CompletableFuture<?> start(
      GraphNode node, List<CompletableFuture<Object>> futures, RankEnvironment rank) {
    Communicator world = rank.world;
    return switch (node.origin) {
      case COLLECTIVE -> sum(node, rank);
      case HALF_COLLECTIVE -> rank.half.barrier();
      case MESSAGE -> {
        var _ = world.send(Span.of(new int[1]), (world.rank() + 1) % world.size(), node.id);
        yield world.receive(Span.of(new int[1]), Communicator.ANY, node.id);
      }
      case ALL_OF -> Futures.allOf(futures.get(node.source), futures.get(node.other));
      case ANY_OF -> Futures.anyOf(futures.get(node.source), futures.get(node.other));
      case STAGE ->
          node.method.attach(
              futures.get(node.source),
              futures.get(node.other),
              rank.executors.get(node.executor),
              _ -> runCallback(node, rank));
    };
  }

  private static CompletableFuture<Object> runCallback(GraphNode node, RankEnvironment rank) {
    delayAtRandom();
    var _ = node.nested.start(rank);
    return sum(node, rank)
        .thenApply(value -> {
          if (node.callbackThrows) {
            throw new IllegalStateException("node " + node.id);
          }
          return value;
        })
        // An error that whenComplete suppresses is still read here.
        .whenComplete((_, _) -> {});
  }

  private static CompletableFuture<Object> sum(GraphNode node, RankEnvironment rank) {
    return rank.world
        .allReduce((long) node.id, Op.SUM)
        .thenApply(sum -> {
          rank.sums.put(node.id, sum);
          return sum;
        });
  }

  private static void delayAtRandom() {
    if (ThreadLocalRandom.current().nextInt(8) == 0) {
      LockSupport.parkNanos(ThreadLocalRandom.current().nextInt(300_000));
    }
  }
}
