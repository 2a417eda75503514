package dev.tutti.internal.call;

import dev.tutti.Collectives;
import dev.tutti.data.Datatype;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Placement;
import dev.tutti.engine.call.CompiledCall;
import dev.tutti.select.AlgorithmSelector;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Selects the algorithm for a call descriptor, compiles it, and caches the result. Thread-safe. */
public final class CallCompiler {
  private static final int RECENT_CALL_COUNT = 64;
  private static final int SIZE_INDEPENDENT_CALL_COUNT = 8;
  private static final long MAX_CACHED_STEP_COUNT = 32_768;

  /** The weight of a call in addition to its steps, which limits the cache to 1,024 calls. */
  private static final long OVERHEAD_STEP_COUNT = 32;

  private final AlgorithmSelector selector;
  private final Placement placement;
  private final int rank;

  /** Keyed by descriptor and algorithm, so that all views of a communicator can share it. */
  private final CallCache<List<Object>, CompiledCall> sharedCalls;

  private final BatchCallCompiler batchCompiler;

  /** Keyed by descriptor alone, so that a hit skips the selection of an algorithm. */
  private final CallCache<Call, CompiledCall> recentCalls = new CallCache<>(RECENT_CALL_COUNT);

  private final CallCache<Call, Optional<CompiledCall>> sizeIndependentCalls =
      new CallCache<>(SIZE_INDEPENDENT_CALL_COUNT);

  private @Nullable Collectives<BoundCall> internalCalls;
  private @Nullable BatchBinder batchBinder;
  private @Nullable CallCompiler unforced;
  private @Nullable PatternCompiler haloCompiler;
  private @Nullable PatternCompiler routeCompiler;

  public CallCompiler(AlgorithmSelector selector, Placement placement, int rank) {
    this(
        selector,
        placement,
        rank,
        new CallCache<>(
            1, MAX_CACHED_STEP_COUNT, call -> call.schedule().size() + OVERHEAD_STEP_COUNT),
        new BatchCallCompiler(rank, placement));
  }

  private CallCompiler(
      AlgorithmSelector selector,
      Placement placement,
      int rank,
      CallCache<List<Object>, CompiledCall> sharedCalls,
      BatchCallCompiler batchCompiler) {
    this.batchCompiler = batchCompiler;
    this.selector = selector;
    this.placement = placement;
    this.rank = rank;
    this.sharedCalls = sharedCalls;
  }

  AlgorithmSelector getSelector() {
    return selector;
  }

  public Placement getPlacement() {
    return placement;
  }

  public int getRank() {
    return rank;
  }

  public CallCompiler using(Algorithm algorithm) {
    return new CallCompiler(selector.using(algorithm), placement, rank, sharedCalls, batchCompiler);
  }

  /** Returns the compiler for a communicator of {@code ranks}, in that order. */
  public CallCompiler forSubgroup(int[] ranks, int newRank) {
    if (Arrays.equals(ranks, IntStream.range(0, placement.size()).toArray())) {
      return this;
    }
    var hosts = Placement.of(Arrays.stream(ranks).map(placement::hostOf).toArray());
    boolean udp = hosts.udp() || (placement.udp() && placement.hosts() == 1);
    return new CallCompiler(selector, hosts.withCrowded(placement.crowded()).withUdp(udp), newRank);
  }

  /** Binds Tutti's internal calls, which ignore forced algorithms. */
  public Collectives<BoundCall> getInternalCalls() {
    Collectives<BoundCall> calls = internalCalls;
    if (calls == null) {
      internalCalls =
          calls =
              AbstractCollectives.createLocal(
                  new ArgumentBinder(withoutOverrides()), boundCall -> boundCall);
    }
    return calls;
  }

  public BatchBinder getBatchBinder() {
    BatchBinder binder = batchBinder;
    if (binder == null) {
      batchBinder =
          binder =
              new BatchBinder(
                  new ArgumentBinder(this),
                  rank,
                  calls -> batchCompiler.compileBatch(calls, this::selectAlgorithm));
    }
    return binder;
  }

  /** Returns a compiler for the same ranks without forced algorithms. */
  public CallCompiler withoutOverrides() {
    CallCompiler compiler = unforced;
    if (compiler == null) {
      unforced =
          compiler =
              new CallCompiler(
                  selector.withoutForcedAlgorithms(), placement, rank, sharedCalls, batchCompiler);
    }
    return compiler;
  }

  public PatternCompiler getHaloCompiler() {
    PatternCompiler patternCompiler = haloCompiler;
    if (patternCompiler == null) {
      haloCompiler = patternCompiler = createPatternCompiler(Collective.HALO);
    }
    return patternCompiler;
  }

  public PatternCompiler getRouteCompiler() {
    PatternCompiler patternCompiler = routeCompiler;
    if (patternCompiler == null) {
      routeCompiler = patternCompiler = createPatternCompiler(Collective.ROUTE);
    }
    return patternCompiler;
  }

  private PatternCompiler createPatternCompiler(Collective collective) {
    Call call = Call.of(collective, Datatype.INT8, 0);
    Algorithm algorithm = selectAlgorithm(call);
    return new PatternCompiler(algorithm, isForced(call, algorithm), rank, placement);
  }

  /** Describes the algorithm selected for a dense call, and the reason. */
  public String explain(BoundCall boundCall) {
    return selector.select(Objects.requireNonNull(boundCall.descriptor()), placement).toString();
  }

  CompiledCall getCompiledCall(Call call) {
    CompiledCall cached = recentCalls.get(call);
    return cached != null
        ? cached
        : recentCalls.put(call, compileOnce(call, selectAlgorithm(call)));
  }

  /** Returns the compiled call for any layouts, or null if the algorithm needs the layouts. */
  @Nullable CompiledCall findSizeIndependentCall(Call call) {
    Optional<CompiledCall> cached = sizeIndependentCalls.get(call);
    if (cached == null) {
      Algorithm algorithm = selectAlgorithm(call);
      cached =
          algorithm.ignoresSizes(call)
              ? Optional.of(compileOnce(call, algorithm))
              : Optional.empty();
      sizeIndependentCalls.put(call, cached);
    }
    return cached.orElse(null);
  }

  private Algorithm selectAlgorithm(Call call) {
    return selector.select(call, placement).algorithm();
  }

  private CompiledCall compileOnce(Call call, Algorithm algorithm) {
    List<Object> key = List.of(call, algorithm);
    CompiledCall cached = sharedCalls.get(key);
    if (cached != null) {
      return cached;
    }
    var signature =
        SignatureFactory.createSignature(call, algorithm, () -> isForced(call, algorithm));
    return sharedCalls.put(
        key, new DenseCallCompiler(algorithm, rank, placement).compileCall(call, signature));
  }

  private boolean isForced(Call call, Algorithm algorithm) {
    return !selector
        .withoutForcedAlgorithms()
        .select(call, placement)
        .algorithm()
        .equals(algorithm);
  }
}
