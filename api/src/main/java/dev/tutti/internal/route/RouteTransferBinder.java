package dev.tutti.internal.route;

import static dev.tutti.internal.call.ArgumentChecks.invalidArgument;

import dev.tutti.data.Datatype;
import dev.tutti.data.Span;
import dev.tutti.data.access.DataAccess;
import dev.tutti.dsl.Pattern;
import dev.tutti.dsl.Pattern.Link;
import dev.tutti.dsl.Pattern.Part;
import dev.tutti.dsl.Picks;
import dev.tutti.hash.Hashes;
import dev.tutti.internal.call.ArgumentChecks;
import dev.tutti.internal.call.BoundCall;
import dev.tutti.internal.call.CallCache;
import dev.tutti.internal.call.CompiledExchange;
import dev.tutti.internal.call.PatternCompiler;
import dev.tutti.internal.route.VariableSizeExchange.ExchangePeer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Binds the transfers in one direction of a route. Thread-safe. */
final class RouteTransferBinder {
  private static final int INPUT_SLOT = 0;
  private static final int OUTPUT_SLOT = 1;
  private static final long TO_TARGETS_HASH = Hashes.mix(0, "toTargets");
  private static final long FROM_TARGETS_HASH = Hashes.mix(0, "fromTargets");

  private static final int CACHE_CAPACITY = 4;

  private final RoutingTable routingTable;
  private final PatternCompiler patternCompiler;
  private final boolean isForward;
  private final CallCache<Datatype, CompiledExchange> compiledCalls =
      new CallCache<>(CACHE_CAPACITY);
  private @Nullable VariableSizeExchange exchange;

  private RouteTransferBinder(
      RoutingTable routingTable, PatternCompiler patternCompiler, boolean isForward) {
    this.routingTable = routingTable;
    this.patternCompiler = patternCompiler;
    this.isForward = isForward;
  }

  static RouteTransferBinder toTargets(RoutingTable routingTable, PatternCompiler patternCompiler) {
    return new RouteTransferBinder(routingTable, patternCompiler, true);
  }

  static RouteTransferBinder fromTargets(
      RoutingTable routingTable, PatternCompiler patternCompiler) {
    return new RouteTransferBinder(routingTable, patternCompiler, false);
  }

  /** Checks the spans of a transfer, and compiles it once for each type. */
  BoundCall bind(Span in, Span out) {
    requireInputCount(ArgumentChecks.requireUsable(in, getInputName(), false).count());
    if (ArgumentChecks.requireUsable(out, "out", true).count() != getOutputCount()) {
      throw invalidArgument(
          "out is %s, but must have %d elements: the route's %s",
          out, getOutputCount(), isForward ? "receivedCount()" : "sentCount()");
    }
    ArgumentChecks.requireSameType(in, out);
    if (DataAccess.getMemory(in).overlaps(DataAccess.getMemory(out))) {
      throw invalidArgument(
          "%s and out overlap, but a route does not work in place", getInputName());
    }
    CompiledExchange compiledCall = compiledCalls.get(in.type());
    if (compiledCall == null) {
      compiledCall = compiledCalls.put(in.type(), compileTransfer(in.type()));
    }
    return compiledCall.bindFields(DataAccess.getMemory(in), DataAccess.getMemory(out));
  }

  private CompiledExchange compileTransfer(Datatype type) {
    List<Link> links = new ArrayList<>(routingTable.peerRoutes().size());
    for (PeerRoute peerRoute : routingTable.peerRoutes()) {
      links.add(
          new Link(
              peerRoute.peer(),
              createMessage(INPUT_SLOT, type, getSentIndices(peerRoute)),
              createMessage(OUTPUT_SLOT, type, getReceivedIndices(peerRoute))));
    }
    String name = getMethodName();
    return patternCompiler.compileExchange(
        new Pattern(links, false),
        OUTPUT_SLOT + 1,
        true,
        Hashes.mix(getMethodHash(), DataAccess.getTypeFingerprint(type)),
        () -> name + "(" + type + ")");
  }

  private static List<Part> createMessage(int slot, Datatype type, Picks indices) {
    return indices.count() == 0 ? List.of() : List.of(new Part(slot, type.byteSize(), indices));
  }

  List<PeerRoute> getPeerRoutes() {
    return routingTable.peerRoutes();
  }

  /** Returns the exchange for messages of any sizes, with one peer for each {@link PeerRoute}. */
  VariableSizeExchange getExchange() {
    VariableSizeExchange cached = exchange;
    if (cached == null) {
      List<ExchangePeer> peers = new ArrayList<>();
      for (PeerRoute peerRoute : routingTable.peerRoutes()) {
        peers.add(
            new ExchangePeer(
                peerRoute.peer(),
                getSentIndices(peerRoute).count() > 0,
                getReceivedIndices(peerRoute).count() > 0));
      }
      exchange = cached = new VariableSizeExchange(patternCompiler, peers);
    }
    return cached;
  }

  void requireInputCount(long count) {
    int expected = isForward ? routingTable.elementCount() : routingTable.receivedCount();
    if (count != expected) {
      throw invalidArgument(
          "%s has %d elements, but must have %d: %s",
          getInputName(),
          count,
          expected,
          isForward ? "one for each element routed" : "the route's receivedCount()");
    }
  }

  int getOutputCount() {
    return isForward ? routingTable.receivedCount() : routingTable.sentCount();
  }

  Picks getSentIndices(PeerRoute peerRoute) {
    return isForward ? peerRoute.elements() : peerRoute.received();
  }

  Picks getReceivedIndices(PeerRoute peerRoute) {
    return isForward ? peerRoute.received() : peerRoute.pairs();
  }

  String getMethodName() {
    return isForward ? "toTargets" : "fromTargets";
  }

  long getMethodHash() {
    return isForward ? TO_TARGETS_HASH : FROM_TARGETS_HASH;
  }

  String getInputName() {
    return isForward ? "in" : "replies";
  }
}
