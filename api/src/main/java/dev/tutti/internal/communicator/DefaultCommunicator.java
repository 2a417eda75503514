package dev.tutti.internal.communicator;

import dev.tutti.Batch;
import dev.tutti.Codec;
import dev.tutti.Collectives;
import dev.tutti.Communicator;
import dev.tutti.Grid;
import dev.tutti.Halo;
import dev.tutti.Plan;
import dev.tutti.Route;
import dev.tutti.Statistics;
import dev.tutti.Status;
import dev.tutti.algorithms.Catalogue;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.dsl.Algorithm;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.hash.Hashes;
import dev.tutti.internal.call.AbstractCollectives;
import dev.tutti.internal.call.ArgumentBinder;
import dev.tutti.internal.call.ArgumentChecks;
import dev.tutti.internal.call.BoundBatch;
import dev.tutti.internal.call.BoundCall;
import dev.tutti.internal.call.CallCompiler;
import dev.tutti.internal.call.CallIssuer;
import dev.tutti.internal.call.CompositeOperation;
import dev.tutti.internal.call.DefaultPlan;
import dev.tutti.internal.call.DefaultStatistics;
import dev.tutti.internal.halo.CartesianHaloSetup;
import dev.tutti.internal.halo.DefaultHalo;
import dev.tutti.internal.halo.GlobalIdHaloSetup;
import dev.tutti.internal.halo.NeighborListHaloSetup;
import dev.tutti.internal.message.ObjectCollectives;
import dev.tutti.internal.message.PointToPointCalls;
import dev.tutti.internal.route.DefaultRoute;
import dev.tutti.internal.route.SparseAllToAll;
import dev.tutti.internal.route.TargetIndex;
import dev.tutti.internal.sum.ExactSum;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One view of a communicator, with its own forced algorithms, timeout and closed flag. */
public final class DefaultCommunicator extends AbstractCollectives<CompletableFuture<Void>>
    implements Communicator {
  private static final CallSignature EXACT_SUM_SIGNATURE =
      new CallSignature(Hashes.mix(0, "exactSum"), () -> "exactSum(terms)");

  private final CallIssuer issuer;
  private final CallCompiler compiler;
  private final SpanAllocator allocator;
  private final Collectives<BoundCall> boundCalls;
  private final ObjectCollectives objectCollectives;
  private boolean closed;

  public DefaultCommunicator(CallIssuer issuer, CallCompiler compiler, SpanAllocator allocator) {
    super(new ArgumentBinder(compiler));
    this.issuer = issuer;
    this.compiler = compiler;
    this.allocator = allocator;
    boundCalls = withResult(boundCall -> boundCall);
    objectCollectives = new ObjectCollectives(issuer, compiler);
  }

  @Override
  protected CompletableFuture<Void> issue(BoundCall boundCall) {
    return requireOpen().<Void>start(boundCall, null);
  }

  @Override
  protected void onRejected(Throwable cause) {
    issuer.reject(cause);
  }

  @Override
  public int rank() {
    return issuer.group().rank();
  }

  @Override
  public int size() {
    return issuer.group().size();
  }

  @Override
  public Collectives<Plan> plans() {
    return withResult(boundCall -> DefaultPlan.create(requireOpen(), compiler, boundCall));
  }

  @Override
  public CompletableFuture<Void> startBatch(Consumer<Batch> calls) {
    return issue(bindBatch(calls).getMergedCall());
  }

  @Override
  public Plan planBatch(Consumer<Batch> calls) {
    BoundBatch batch = bindBatch(calls);
    return DefaultPlan.create(requireOpen(), compiler, batch.getMergedCall(), batch::getSlotName);
  }

  private BoundBatch bindBatch(Consumer<Batch> calls) {
    try {
      return compiler.getBatchBinder().bindBatch(calls);
    } catch (Throwable e) {
      // Includes a checked exception, which a lambda in another language can throw.
      issuer.reject(e);
      throw e;
    }
  }

  @Override
  public CompletableFuture<Double> allReduce(double value, Op op) {
    double[] buffer = {value};
    return requireOpen().start(boundCalls.allReduce(Span.of(buffer), op), () -> buffer[0]);
  }

  @Override
  public CompletableFuture<Long> allReduce(long value, Op op) {
    long[] buffer = {value};
    return requireOpen().start(boundCalls.allReduce(Span.of(buffer), op), () -> buffer[0]);
  }

  @Override
  public CompletableFuture<Long> exclusiveSum(long value) {
    long[] sum = {0};
    BoundCall boundCall =
        boundCalls.exclusiveScan(Span.of(new long[] {value}), Span.of(sum), Op.SUM);
    return requireOpen().start(boundCall, () -> sum[0]);
  }

  @Override
  public CompletableFuture<Double> exactSum(Span terms) {
    long[] sum =
        issuer.checkOrReject(
            () -> ExactSum.accumulate(ArgumentChecks.requireUsable(terms, "terms", false)));
    BoundCall boundCall = compiler.getInternalCalls().allReduce(Span.of(sum), Op.SUM);
    return requireOpen()
        .start(
            new BoundCall(
                boundCall.compiledCall().asPhaseOf(EXACT_SUM_SIGNATURE), null, boundCall.slots()),
            () -> ExactSum.round(sum));
  }

  @Override
  public <T> CompletableFuture<T> broadcast(@Nullable T value, Codec<T> codec, int root) {
    return startOrReject(() -> objectCollectives.broadcast(value, codec, root));
  }

  @Override
  public <T> CompletableFuture<List<T>> gather(T value, Codec<T> codec, int root) {
    return startOrReject(() -> objectCollectives.gather(value, codec, root));
  }

  @Override
  public <T> CompletableFuture<List<T>> allGather(T value, Codec<T> codec) {
    return startOrReject(() -> objectCollectives.allGather(value, codec));
  }

  @Override
  public <T> CompletableFuture<T> scatter(@Nullable List<T> values, Codec<T> codec, int root) {
    return startOrReject(() -> objectCollectives.scatter(values, codec, root));
  }

  @Override
  public <T> CompletableFuture<List<T>> allToAll(List<T> values, Codec<T> codec) {
    return startOrReject(() -> objectCollectives.allToAll(values, codec));
  }

  @Override
  public CompletableFuture<Void> send(Span data, int to, int tag) {
    return startOrReject(() -> PointToPointCalls.send(issuer, data, to, tag));
  }

  @Override
  public <T> CompletableFuture<Void> send(T value, Codec<T> codec, int to, int tag) {
    return startOrReject(() -> PointToPointCalls.send(issuer, value, codec, to, tag));
  }

  @Override
  public CompletableFuture<Status> receive(Span data, int from, int tag) {
    return startOrReject(() -> PointToPointCalls.receive(issuer, data, from, tag));
  }

  @Override
  public <T> CompletableFuture<T> receive(Codec<T> codec, int from, int tag) {
    return startOrReject(() -> PointToPointCalls.receive(issuer, codec, from, tag));
  }

  @Override
  public CompletableFuture<Status> probe(int from, int tag) {
    return startOrReject(() -> PointToPointCalls.probe(issuer, from, tag));
  }

  @Override
  public CompletableFuture<Halo> halo(long[] ids, BitSet ghosts) {
    return startOrReject(
        () -> DefaultHalo.open(issuer, compiler, new GlobalIdHaloSetup(ids, ghosts)));
  }

  @Override
  public CompletableFuture<Halo> halo(int itemCount, List<Halo.Neighbour> neighbours) {
    return startOrReject(() ->
        DefaultHalo.open(
            issuer, compiler, new NeighborListHaloSetup(itemCount, neighbours, size())));
  }

  @Override
  public CompletableFuture<Halo> halo(long[] ids, List<Halo.Neighbour> neighbours) {
    return startOrReject(() ->
        DefaultHalo.open(issuer, compiler, new NeighborListHaloSetup(ids, neighbours, size())));
  }

  @Override
  public CompletableFuture<Halo> halo(Grid grid) {
    return startOrReject(() ->
        DefaultHalo.open(
            issuer,
            compiler,
            new CartesianHaloSetup(ArgumentChecks.requireNonNull(grid, "grid"), rank(), size())));
  }

  @Override
  public CompletableFuture<Route> route(int[] targets) {
    return startOrReject(
        () -> DefaultRoute.open(issuer, compiler, TargetIndex.of(targets, size())));
  }

  @Override
  public CompletableFuture<Route> route(int[][] targets) {
    return startOrReject(
        () -> DefaultRoute.open(issuer, compiler, TargetIndex.of(targets, size())));
  }

  @Override
  public CompletableFuture<Void> sparseAllToAll(int[] peers, Span[] in, Span[] out) {
    return startOrReject(
        () -> issue(new SparseAllToAll(peers, compiler.getRouteCompiler()).bind(in, out)));
  }

  @Override
  public CompletableFuture<List<Span>> sparseAllToAll(int[] peers, Span[] in, Datatype type) {
    return startOrReject(
        () -> new SparseAllToAll(peers, compiler.getRouteCompiler()).exchange(issuer, in, type));
  }

  @Override
  public Statistics measure() {
    return new DefaultStatistics(issuer);
  }

  @Override
  public Span allocate(Datatype type, long count, Arena arena) {
    return allocator.allocate(type, count, arena);
  }

  @Override
  public Communicator using(String spec) {
    return using(Catalogue.parse(spec));
  }

  @Override
  public Communicator using(Algorithm algorithm) {
    return new DefaultCommunicator(issuer, compiler.using(algorithm), allocator);
  }

  @Override
  public Communicator withTimeout(Duration timeout) {
    if (!timeout.isPositive()) {
      throw new IllegalArgumentException("timeout must be positive, but is " + timeout);
    }
    return new DefaultCommunicator(
        issuer.withTimeout(TimeUnit.NANOSECONDS.convert(timeout)), compiler, allocator);
  }

  @Override
  public Collectives<String> explain() {
    return AbstractCollectives.createLocal(new ArgumentBinder(compiler), compiler::explain);
  }

  @Override
  public CompletableFuture<Communicator> split(int color, int key) {
    return split("split", color, key);
  }

  @Override
  public CompletableFuture<Communicator> splitByHost() {
    return split("splitByHost", compiler.getPlacement().hostOf(rank()), 0);
  }

  @Override
  public CompletableFuture<Communicator> duplicate() {
    return split("duplicate", 0, 0);
  }

  private CompletableFuture<Communicator> split(String method, int color, int key) {
    var split = new CommunicatorSplit(method, color, key, size());
    var signature = new CallSignature(Hashes.mix(0, method), () -> method + "()");
    var composite = new CompositeOperation<Communicator>(requireOpen(), signature);
    composite.run(
        compiler.getInternalCalls().allGather(split.getLocalEntry(), split.getAllEntries()),
        () -> {
          CallIssuer childIssuer = split.createIssuer(issuer, composite.getFirstOperation());
          composite.complete(
              new DefaultCommunicator(
                  childIssuer,
                  compiler.forSubgroup(split.getMemberRanks(), childIssuer.group().rank()),
                  allocator));
        });
    return composite.getFuture();
  }

  private <T> CompletableFuture<T> startOrReject(Supplier<CompletableFuture<T>> call) {
    return requireOpen().startOrReject(call);
  }

  private CallIssuer requireOpen() {
    return issuer.requireOpen(closed);
  }

  @Override
  public void close() {
    closed = true;
  }

  @Override
  public String toString() {
    return issuer.group().rootContext().name();
  }
}
