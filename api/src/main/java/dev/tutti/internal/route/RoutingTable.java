package dev.tutti.internal.route;

import static dev.tutti.internal.call.ArgumentChecks.invalidArgument;

import dev.tutti.data.Span;
import dev.tutti.dsl.Picks;
import dev.tutti.internal.call.BoundCall;
import dev.tutti.internal.call.CallCompiler;
import dev.tutti.internal.call.CompositeOperation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * One rank's part of a route.
 *
 * @param peerRoutes in ascending order of rank; each sends or receives at least one element
 */
public record RoutingTable(
    List<PeerRoute> peerRoutes, int elementCount, int sentCount, int receivedCount) {
  /** Builds the table with one all-to-all of counts, from which each rank learns its senders. */
  public static void discover(
      CompositeOperation<?> composite,
      CallCompiler compiler,
      TargetIndex targets,
      Consumer<RoutingTable> then) {
    int[] receiveCounts = new int[targets.getCounts().length];
    composite.run(
        compiler.getInternalCalls().allToAll(Span.of(targets.getCounts()), Span.of(receiveCounts)),
        () -> then.accept(of(targets, receiveCounts)));
  }

  private static RoutingTable of(TargetIndex targets, int[] receiveCounts) {
    List<PeerRoute> peerRoutes = new ArrayList<>();
    long received = 0;
    for (int peer = 0; peer < receiveCounts.length; peer++) {
      if (receiveCounts[peer] > 0 || targets.getCounts()[peer] > 0) {
        peerRoutes.add(targets.createPeerRoute(peer, Picks.run(received, receiveCounts[peer])));
        received += receiveCounts[peer];
      }
    }
    if (received > TargetIndex.MAX_ELEMENT_COUNT) {
      throw invalidArgument(
          "this rank would receive %d elements, but a route supports at most %d",
          received, TargetIndex.MAX_ELEMENT_COUNT);
    }
    return new RoutingTable(
        peerRoutes, targets.getElementCount(), targets.getPairCount(), (int) received);
  }

  /** Binds an internal transfer to the targets, which ignores forced algorithms. */
  public BoundCall bindToTargets(CallCompiler compiler, Span in, Span out) {
    return RouteTransferBinder.toTargets(this, compiler.withoutOverrides().getRouteCompiler())
        .bind(in, out);
  }

  /** Binds an internal transfer of replies, which ignores forced algorithms. */
  public BoundCall bindFromTargets(CallCompiler compiler, Span replies, Span out) {
    return RouteTransferBinder.fromTargets(this, compiler.withoutOverrides().getRouteCompiler())
        .bind(replies, out);
  }

  /** Returns the source rank of received element {@code n}. */
  public int findSource(int n) {
    int low = 0;
    for (int high = peerRoutes.size() - 1; low < high; ) {
      int middle = (low + high) >>> 1;
      if (peerRoutes.get(middle).received().limit() > n) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return peerRoutes.get(low).peer();
  }

  /** Returns the source rank of each received element. */
  public int[] listSources() {
    int[] sources = new int[receivedCount];
    for (PeerRoute peerRoute : peerRoutes) {
      Arrays.fill(
          sources,
          (int) peerRoute.received().first(),
          (int) peerRoute.received().limit(),
          peerRoute.peer());
    }
    return sources;
  }
}
