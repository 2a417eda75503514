package dev.tutti.algorithms;

import dev.tutti.algorithms.pattern.OrderedTree;
import dev.tutti.algorithms.pattern.RecursiveExchangeGroup;
import dev.tutti.algorithms.pattern.SpanningTree;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Peer;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Task;
import java.util.ArrayList;
import java.util.List;

/**
 * Barrier algorithms. They move no data, so every dependency of a send on a receive is explicit.
 */
final class Barriers {
  static final List<Algorithm> ALL =
      List.of(
          define("linear", me -> gatherThenRelease(SpanningTree.kary(me, 0, me.size())))
              .describedAs("every rank signals rank 0, which then signals all", Citations.OPEN_MPI)
              .costing("2", "0"),
          define("one_round", me -> signalAll(me, List.of()))
              .describedAs("every rank signals every other", Citations.FOLKLORE)
              .costing("1", "0"),
          define("dissemination", Barriers::dissemination)
              .describedAs(
                  "signal ranks at exponentially growing distances",
                  "Hensgen, Finkel and Manber, 1988")
              .costing("⌈logₖ P⌉", "0")
              .taking(CommonParameters.RADIX),
          define("recexch", Barriers::recursiveExchange)
              .describedAs("recursive exchange in groups of radix", Citations.MPICH_TSP)
              .costing("⌈logₖ P⌉, + 2 if ranks pair up", "0")
              .taking(CommonParameters.RADIX),
          define("tree", Barriers::tree)
              .describedAs("up a k-nomial tree, and down again", Citations.FOLKLORE)
              .costing("2⌈logₖ P⌉", "0")
              .taking(CommonParameters.RADIX));

  private Barriers() {}

  private static Algorithm define(String name, Algorithm.Body body) {
    return Algorithm.of(Collective.BARRIER, name, body);
  }

  /** Dissemination barrier (Hensgen, Finkel and Manber, 1988): ⌈logₖ P⌉ rounds. */
  private static void dissemination(Rank me) {
    int radix = me.parameter(CommonParameters.RADIX);
    List<Task> received = List.of();
    for (long stride = 1; stride < me.size(); stride *= radix) {
      List<Peer> ahead = new ArrayList<>();
      List<Peer> behind = new ArrayList<>();
      for (long distance = stride;
          distance < Math.min(stride * radix, me.size());
          distance += stride) {
        ahead.add(me.ahead((int) distance));
        behind.add(me.ahead((int) -distance));
      }
      received = exchangeSignals(me, received, ahead, behind);
    }
  }

  /** Recursive exchange (MPICH): ⌈logₖ P⌉ rounds, 2 more if ranks pair up. */
  private static void recursiveExchange(Rank me) {
    RecursiveExchangeGroup exchangeGroup =
        RecursiveExchangeGroup.of(me, me.parameter(CommonParameters.RADIX));
    if (!exchangeGroup.isLeader()) {
      exchangeGroup.getPairPeer().signal();
      exchangeGroup.getPairPeer().awaitSignal();
      return;
    }
    List<Task> received =
        exchangeGroup.isPaired() ? List.of(exchangeGroup.getPairPeer().awaitSignal()) : List.of();
    for (RecursiveExchangeGroup.ExchangeRound round : exchangeGroup.getRounds()) {
      received = signalAll(exchangeGroup.createRoundGroup(round), received);
    }
    if (exchangeGroup.isPaired()) {
      exchangeGroup.getPairPeer().signal().after(received);
    }
  }

  /** Gather and release on a k-nomial tree (folklore): 2⌈logₖ P⌉ rounds. */
  private static void tree(Rank me) {
    gatherThenRelease(
        OrderedTree.knomial(me, 0, me.parameter(CommonParameters.RADIX)).toSpanningTree());
  }

  /** Signals up the tree and then down. On a flat tree (Open MPI's basic module): 2 rounds. */
  private static void gatherThenRelease(SpanningTree tree) {
    Rank me = tree.me();
    List<Peer> children = tree.getChildrenInSendOrder();
    List<Peer> parent = tree.isRoot() ? List.of() : List.of(me.peer(tree.parent()));
    List<Task> received = exchangeSignals(me, List.of(), List.of(), children);
    received = exchangeSignals(me, received, parent, parent);
    exchangeSignals(me, received, children, List.of());
  }

  /** Every rank of {@code group} signals every other (folklore): 1 round. */
  private static List<Task> signalAll(Rank group, List<Task> received) {
    return exchangeSignals(group, received, group.others(), group.others());
  }

  /**
   * Signals {@code to} once {@code received} is complete, and returns the tasks on which the next
   * round depends.
   */
  private static List<Task> exchangeSignals(
      Rank me, List<Task> received, List<Peer> to, List<Peer> from) {
    Task sink = me.selectiveSink(received);
    me.multicast(me.scratch(0), to).after(sink);
    List<Task> tasks = new ArrayList<>(List.of(sink));
    for (Peer peer : from) {
      tasks.add(peer.awaitSignal());
    }
    return tasks;
  }
}
