package dev.tutti.verify;

import dev.tutti.compile.CompilationResult;
import dev.tutti.data.Datatype;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Pattern;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.access.DslAccess;
import dev.tutti.dsl.layout.SlotLayout;
import dev.tutti.dsl.template.ScheduleTemplate;
import dev.tutti.schedule.Schedule;
import dev.tutti.verify.model.ScheduleGraph;
import dev.tutti.verify.model.Specification;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * One call of a collective, made on every rank with one algorithm: the unit of verification,
 * simulation and drawing. A halo or route uses a generated pattern, and a halo with an op
 * accumulates.
 *
 * @param shape the arguments that all ranks' calls have in common; it has no layouts and is not in
 *     place
 * @param uneven whether variable-size blocks differ: they then have from 0 to twice {@code
 *     shape.count()} elements, and are stored out of order with gaps
 */
public record Scenario(
    Algorithm algorithm, Call shape, Placement placement, boolean uneven, InPlace inPlace) {
  /** The limit on the steps of all ranks, which are in memory together at about 200 bytes each. */
  public static final int MAX_STEPS = 16_000_000;

  /** The ranks that call in place, among those that can. */
  public enum InPlace {
    NO_RANK,
    EVERY_RANK,
    EVEN_RANKS,
    ODD_RANKS;

    boolean includes(int rank) {
      return this == EVERY_RANK || this == (rank % 2 == 0 ? EVEN_RANKS : ODD_RANKS);
    }
  }

  public Scenario {
    if (!algorithm.collective().dense() && inPlace != InPlace.NO_RANK) {
      throw new IllegalArgumentException("a " + algorithm.collective() + " has no form in place");
    }
  }

  /** Creates a scenario with equal blocks that is not in place. */
  public static Scenario of(Algorithm algorithm, Call shape, Placement placement) {
    return new Scenario(algorithm, shape, placement, false, InPlace.NO_RANK);
  }

  /**
   * Creates a scenario on one host, for the {@link #shape(Collective, long) default call} of that
   * size.
   */
  public static Scenario of(Algorithm algorithm, int ranks, long bytes) {
    return of(algorithm, shape(algorithm.collective(), bytes), Placement.oneHost(ranks));
  }

  /**
   * Returns a call with root 0 and, if it reduces, the op SUM. Its elements are doubles if {@code
   * bytes} is a multiple of 8, and otherwise bytes.
   *
   * @param bytes the size of the vector, or of one block
   */
  public static Call shape(Collective collective, long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("a size is 0 bytes or more, not " + bytes);
    }
    if (collective == Collective.BARRIER) {
      return Call.barrier();
    }
    boolean doubles = bytes % Double.BYTES == 0 && collective != Collective.ALLTOALLW;
    Datatype type = doubles ? Datatype.FLOAT64 : Datatype.UINT8;
    long count = bytes / type.byteSize();
    return collective.reduces()
        ? Call.of(collective, type, count, Op.SUM)
        : Call.of(collective, type, count);
  }

  /** Returns a copy whose vector or block size is {@code bytes}, rounded down to whole elements. */
  public Scenario resized(long bytes) {
    Call call = shape.withCount(bytes / shape.elementBytes());
    return new Scenario(algorithm, call, placement, uneven, inPlace);
  }

  public int ranks() {
    return placement.size();
  }

  /** Returns the call that {@code rank} makes. */
  public Call call(int rank) {
    Call call = shape.withInPlace(inPlace.includes(rank));
    boolean root = rank == shape.root();
    return switch (shape.collective()) {
      case BARRIER, BCAST -> shape;
      case GATHERV ->
          withOwnBlockCount(call, rank).withLayouts(null, root ? createBlockLayout() : null);
      case SCATTERV ->
          withOwnBlockCount(call, rank).withLayouts(root ? createBlockLayout() : null, null);
      case ALLGATHERV -> withOwnBlockCount(call, rank).withLayouts(null, createBlockLayout());
      case REDUCE_SCATTER ->
          uneven ? withOwnBlockCount(call, rank).withLayouts(createBlockLayout(), null) : call;
      case ALLTOALLV, ALLTOALLW ->
          call.withLayouts(
              createLayout(to -> getBlockCount(rank, to)),
              createLayout(from -> getBlockCount(from, rank)));
      default -> call;
    };
  }

  /**
   * Every rank's schedule, in rank order.
   *
   * @throws IllegalArgumentException if together they have more than {@link #MAX_STEPS}
   */
  List<Schedule> compile() {
    List<Schedule> schedules = new ArrayList<>(ranks());
    long steps = 0;
    int minStepCount = Integer.MAX_VALUE;
    for (int rank = 0; rank < ranks(); rank++) {
      Schedule schedule =
          ScheduleTemplate.supports(algorithm)
              ? instantiateTemplate(rank)
              : compile(rank).schedule();
      schedules.add(schedule);
      steps += schedule.size();
      minStepCount = Math.min(minStepCount, schedule.size());
      // The root is not representative, so extrapolate only after a few ranks.
      long estimatedRemainingSteps = rank < 3 ? 0 : (long) minStepCount * (ranks() - 1 - rank);
      if (steps + estimatedRemainingSteps > MAX_STEPS) {
        throw new IllegalArgumentException(
            "%s takes about %,d steps; the limit is %,d"
                .formatted(this, steps + estimatedRemainingSteps, MAX_STEPS));
      }
    }
    return schedules;
  }

  /** One rank's schedule, with the DAG that it came from. */
  CompilationResult compile(int rank) {
    return algorithm.collective().dense()
        ? DslAccess.compile(algorithm, call(rank), rank, placement)
        : DslAccess.compilePattern(algorithm, createPattern(rank), rank, placement);
  }

  /** Returns the source line of each vertex of one rank's DAG, or nothing for the catalogue. */
  List<String> locateVertices(int rank) {
    return algorithm.collective().dense()
        ? DslAccess.locateVertices(algorithm, call(rank), null, rank, placement)
        : DslAccess.locateVertices(algorithm, shape, createPattern(rank), rank, placement);
  }

  private Schedule instantiateTemplate(int rank) {
    return new ScheduleTemplate(algorithm, createPattern(rank), rank, placement)
        .instantiate(createPattern(rank));
  }

  private Pattern createPattern(int rank) {
    return new SamplePattern(this).createPattern(rank);
  }

  /** Compiles the schedules, for the simulator. */
  public Ensemble ensemble() {
    if (!algorithm.collective().dense()) {
      return new Ensemble(
          new ScheduleGraph(
              compile(),
              (rank, slot) -> PatternSpecificationBuilder.getSlotBytes(createPattern(rank), slot)));
    }
    List<SlotLayout> slots = createSlotLayouts();
    return new Ensemble(
        new ScheduleGraph(compile(), (rank, slot) -> slots.get(rank).getSlotBytes(slot)));
  }

  /**
   * Returns the collective's specification, which requires the canonical tree if the algorithm
   * declares it.
   */
  Specification contract() {
    if (algorithm.collective().dense()) {
      return new DenseSpecificationBuilder(this).build();
    }
    List<Pattern> patterns = IntStream.range(0, ranks()).mapToObj(this::createPattern).toList();
    return PatternSpecificationBuilder.build(patterns, new SamplePattern(this).getSlotNames());
  }

  /** Compiles and verifies the schedules of all ranks, on the calling thread. */
  public Verdict verify() {
    return verify(compile());
  }

  /** Verifies {@code schedules}, which were compiled from this scenario. */
  Verdict verify(List<Schedule> schedules) {
    return Verdict.of(schedules, contract(), new SourceLocator(this, schedules)::locateStep);
  }

  List<SlotLayout> createSlotLayouts() {
    return IntStream.range(0, ranks()).mapToObj(this::getSlotLayout).toList();
  }

  SlotLayout getSlotLayout(int rank) {
    return DslAccess.getSlotLayout(call(rank), rank, ranks());
  }

  private Call withOwnBlockCount(Call call, int rank) {
    return call.withCount(getBlockCount(rank, 0));
  }

  private Layout createBlockLayout() {
    return createLayout(rank -> getBlockCount(rank, 0));
  }

  /** In place, the block that a rank sends to a peer must have the size of the one it receives. */
  private long getBlockCount(int from, int to) {
    int weight = inPlace == InPlace.NO_RANK ? 3 : 2;
    return uneven ? shape.count() * ((2L * from + (long) weight * to + 3) % 5) / 2 : shape.count();
  }

  private Layout createLayout(IntToLongFunction count) {
    long[] counts = IntStream.range(0, ranks()).mapToLong(count).toArray();
    if (!uneven) {
      return Layout.of(counts);
    }
    long[] offsets = new long[counts.length];
    for (int rank = counts.length - 2; rank >= 0; rank--) {
      offsets[rank] = offsets[rank + 1] + counts[rank + 1] + rank % 2;
    }
    return Layout.of(counts, offsets);
  }

  @Override
  public String toString() {
    var text =
        new StringBuilder(algorithm + " on " + ranks() + (ranks() == 1 ? " rank" : " ranks"));
    if (placement.hosts() > 1) {
      text.append(" of ").append(placement.hosts()).append(" hosts");
    }
    if (shape.collective() != Collective.BARRIER) {
      text.append(uneven ? ", uneven blocks around " : ", ");
      text.append(shape.count() * shape.elementBytes()).append(" B");
    }
    if (shape.op() != null) {
      text.append(shape.op().isCommutative() ? ", " + shape.op() : ", an ordered op");
    }
    if (shape.collective().rooted()) {
      text.append(", root ").append(shape.root());
    }
    return text.append(
            switch (inPlace) {
              case NO_RANK -> "";
              case EVERY_RANK -> ", in place";
              case EVEN_RANKS -> ", in place on even ranks";
              case ODD_RANKS -> ", in place on odd ranks";
            })
        .toString();
  }
}
