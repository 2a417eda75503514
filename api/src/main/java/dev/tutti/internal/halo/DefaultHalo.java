package dev.tutti.internal.halo;

import dev.tutti.Halo;
import dev.tutti.Plan;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.internal.call.AbstractExchange;
import dev.tutti.internal.call.ArgumentChecks;
import dev.tutti.internal.call.BoundCall;
import dev.tutti.internal.call.CallCompiler;
import dev.tutti.internal.call.CallIssuer;
import dev.tutti.internal.call.CompositeOperation;
import dev.tutti.internal.call.DefaultPlan;
import dev.tutti.internal.call.PictureCollector;
import dev.tutti.show.Picture;
import java.util.BitSet;
import java.util.concurrent.CompletableFuture;

/** A halo's topology, and the context in which its calls match. */
public final class DefaultHalo extends AbstractExchange implements Halo {

  private final HaloTopology topology;
  private final HaloFieldBinder binder;

  private DefaultHalo(CallIssuer issuer, CallCompiler compiler, HaloTopology topology) {
    super(issuer, compiler);
    this.topology = topology;
    binder = new HaloFieldBinder(topology, compiler.getHaloCompiler());
  }

  public static CompletableFuture<Halo> open(
      CallIssuer issuer, CallCompiler compiler, HaloSetup setup) {
    var composite = new CompositeOperation<Halo>(issuer, setup.getSignature());
    setup.run(
        composite,
        compiler,
        topology ->
            composite.complete(
                new DefaultHalo(composite.createResultIssuer("halo"), compiler, topology)));
    return composite.getFuture();
  }

  @Override
  public CompletableFuture<Void> synchronize(Span... fields) {
    return issuer.<Void>start(bindSynchronize(fields), null);
  }

  @Override
  public CompletableFuture<Void> accumulate(Op op, Span... fields) {
    return issuer.<Void>start(bindAccumulate(op, fields), null);
  }

  @Override
  public Plan planSynchronize(Span... fields) {
    return DefaultPlan.create(issuer, compiler, bindSynchronize(fields));
  }

  @Override
  public Plan planAccumulate(Op op, Span... fields) {
    return DefaultPlan.create(issuer, compiler, bindAccumulate(op, fields));
  }

  @Override
  public CompletableFuture<Halo> subset(BitSet items) {
    return requireOpen()
        .startOrReject(() -> open(issuer, compiler, new SubsetHaloSetup(topology, items)));
  }

  @Override
  public int[] neighbours() {
    return topology.boundaries().stream().mapToInt(HaloTopology.PeerBoundary::peer).toArray();
  }

  @Override
  public CompletableFuture<Picture> picture(Span... fields) {
    return PictureCollector.collectPicture(issuer, compiler, bindSynchronize(fields));
  }

  private BoundCall bindSynchronize(Span[] fields) {
    return bindOrReject(() -> binder.bind(null, fields));
  }

  private BoundCall bindAccumulate(Op op, Span[] fields) {
    return bindOrReject(() -> binder.bind(ArgumentChecks.requireNonNull(op, "op"), fields));
  }
}
