package dev.tutti.internal.route;

import dev.tutti.Codec;
import dev.tutti.Route;
import dev.tutti.data.Span;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.hash.Hashes;
import dev.tutti.internal.call.AbstractExchange;
import dev.tutti.internal.call.BoundCall;
import dev.tutti.internal.call.CallCompiler;
import dev.tutti.internal.call.CallIssuer;
import dev.tutti.internal.call.CompositeOperation;
import dev.tutti.internal.call.PictureCollector;
import dev.tutti.show.Picture;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A routing table, and the context in which its transfers match. */
public final class DefaultRoute extends AbstractExchange implements Route {
  private static final CallSignature SETUP_SIGNATURE =
      new CallSignature(Hashes.mix(0, "route"), () -> "route(targets)");
  private static final List<String> FIELD_NAMES = List.of("in", "out");

  private final RoutingTable routingTable;
  private final RouteTransferBinder forwardBinder;
  private final RouteTransferBinder replyBinder;

  private DefaultRoute(CallIssuer issuer, CallCompiler compiler, RoutingTable routingTable) {
    super(issuer, compiler);
    this.routingTable = routingTable;
    forwardBinder = RouteTransferBinder.toTargets(routingTable, compiler.getRouteCompiler());
    replyBinder = RouteTransferBinder.fromTargets(routingTable, compiler.getRouteCompiler());
  }

  public static CompletableFuture<Route> open(
      CallIssuer issuer, CallCompiler compiler, TargetIndex targets) {
    var composite = new CompositeOperation<Route>(issuer, SETUP_SIGNATURE);
    RoutingTable.discover(
        composite,
        compiler,
        targets,
        routingTable ->
            composite.complete(
                new DefaultRoute(composite.createResultIssuer("route"), compiler, routingTable)));
    return composite.getFuture();
  }

  @Override
  public int sentCount() {
    return routingTable.sentCount();
  }

  @Override
  public int receivedCount() {
    return routingTable.receivedCount();
  }

  @Override
  public int[] sources() {
    return routingTable.listSources();
  }

  @Override
  public CompletableFuture<Void> toTargets(Span in, Span out) {
    return transfer(forwardBinder, in, out);
  }

  @Override
  public <T> CompletableFuture<List<T>> toTargets(List<? extends T> in, Codec<T> codec) {
    return transfer(forwardBinder, in, codec);
  }

  @Override
  public CompletableFuture<Void> fromTargets(Span replies, Span out) {
    return transfer(replyBinder, replies, out);
  }

  @Override
  public <T> CompletableFuture<List<T>> fromTargets(List<? extends T> replies, Codec<T> codec) {
    return transfer(replyBinder, replies, codec);
  }

  @Override
  public CompletableFuture<Picture> picture(Span in, Span out) {
    BoundCall boundCall = bindOrReject(() -> forwardBinder.bind(in, out));
    return PictureCollector.collectPicture(
        issuer,
        compiler,
        boundCall,
        slot -> slot < FIELD_NAMES.size() ? FIELD_NAMES.get(slot) : boundCall.getSlotName(slot));
  }

  private CompletableFuture<Void> transfer(RouteTransferBinder binder, Span in, Span out) {
    BoundCall boundCall = bindOrReject(() -> binder.bind(in, out));
    return issuer.<Void>start(boundCall, null);
  }

  private <T> CompletableFuture<List<T>> transfer(
      RouteTransferBinder binder, List<? extends T> values, Codec<T> codec) {
    return requireOpen().startOrReject(() -> ObjectTransfer.start(issuer, binder, values, codec));
  }
}
