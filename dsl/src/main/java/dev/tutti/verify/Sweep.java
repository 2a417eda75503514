package dev.tutti.verify;

import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Parameter;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.Restriction;
import dev.tutti.verify.Scenario.InPlace;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * The sample of calls on which an algorithm is verified. For each rank count, every sampled element
 * count, root, parameter value, op, placement and in-place mode occurs. Their combinations are
 * shuffled with a fixed seed.
 */
public final class Sweep {
  /** The length of the longest list of sampled values, so that every value occurs. */
  private static final int MIN_CALLS = 6;

  /** Small jobs are cheap, so they get more combinations. */
  private static final int RANKS_TO_COMPILE = 96;

  /** A prime element count that spans several pipeline segments of the default size. */
  private static final long LARGE_COUNT = 40_009;

  private static final Op ORDERED = Op.ordered("ordered", (_, _, _) -> {});

  private final Algorithm algorithm;
  private final int rankCount;
  private final int callCount;
  private final Random random;

  private Sweep(Algorithm algorithm, int ranks) {
    this.algorithm = algorithm;
    this.rankCount = ranks;
    callCount = Math.max(MIN_CALLS, RANKS_TO_COMPILE / ranks);
    random = new Random(31L * algorithm.spec().hashCode() + ranks);
  }

  /** Returns a sample that also varies the parameters; empty if the rank count is unsupported. */
  public static List<Scenario> of(Algorithm algorithm, int ranks) {
    var sweep = new Sweep(algorithm, ranks);
    List<Scenario> scenarios = sweep.createScenarios(sweep.createVariants());
    scenarios.add(Scenario.of(algorithm, ranks, LARGE_COUNT * Double.BYTES));
    return filterSupported(scenarios);
  }

  /** Returns a sample that keeps the algorithm's parameter values. */
  public static List<Scenario> ofExactly(Algorithm algorithm, int ranks) {
    var sweep = new Sweep(algorithm, ranks);
    return filterSupported(sweep.createScenarios(sweep.shuffleAcrossCalls(List.of(algorithm))));
  }

  private static List<Scenario> filterSupported(List<Scenario> scenarios) {
    return scenarios.stream()
        .filter(each -> each.algorithm().refusal(each.shape(), each.ranks()).isEmpty())
        .toList();
  }

  private List<Scenario> createScenarios(List<Algorithm> variants) {
    Collective collective = algorithm.collective();
    boolean commutes = algorithm.restrictions().contains(Restriction.COMMUTATIVE_OP);
    List<Integer> counts =
        shuffleAcrossCalls(
            collective.dense()
                ? List.of(0, 1, rankCount - 1, rankCount, rankCount + 1, 2 * rankCount + 3)
                : List.of(1, 2, 3, 4, 5));
    List<Integer> roots =
        shuffleAcrossCalls(
            List.of(0, rankCount - 1, rankCount / 2, 1 % rankCount, random.nextInt(rankCount)));
    List<Op> ops = shuffleAcrossCalls(commutes ? List.of(Op.SUM) : List.of(ORDERED, Op.SUM));
    List<Boolean> uneven = shuffleAcrossCalls(List.of(true, true, false));
    List<InPlace> inPlace = shuffleAcrossCalls(List.of(InPlace.values()));
    List<Placement> placements = shuffleAcrossCalls(createPlacements());
    List<Scenario> scenarios = new ArrayList<>();
    for (int i = 0; i < callCount; i++) {
      boolean movesData = collective != Collective.BARRIER && collective.dense();
      Call shape =
          collective.reduces() || (collective == Collective.HALO && i % 2 == 1)
              ? Call.of(collective, Datatype.FLOAT64, counts.get(i), ops.get(i))
              : Scenario.shape(collective, (long) counts.get(i) * Double.BYTES);
      scenarios.add(
          new Scenario(
              variants.get(i),
              collective.rooted() ? shape.withRoot(roots.get(i)) : shape,
              placements.get(i),
              uneven.get(i) && hasUnevenForm(collective),
              movesData && collective != Collective.BCAST ? inPlace.get(i) : InPlace.NO_RANK));
    }
    return scenarios;
  }

  private List<Algorithm> createVariants() {
    List<Algorithm> variants = shuffleAcrossCalls(List.of(algorithm));
    for (Parameter parameter : algorithm.parameters()) {
      int minimum = parameter.minimum();
      List<Integer> values =
          shuffleAcrossCalls(
              List.of(
                  parameter.value(), minimum, minimum + 1, minimum + 2, minimum + 20, rankCount));
      for (int i = 0; i < callCount; i++) {
        variants.set(i, variants.get(i).with(parameter.name(), Math.max(minimum, values.get(i))));
      }
    }
    return variants;
  }

  private List<Placement> createPlacements() {
    return List.of(
        Placement.oneHost(rankCount),
        Placement.oneHost(rankCount).withCrowded(true),
        Placement.blocks(rankCount, 1 + random.nextInt(4)),
        Placement.of(IntStream.range(0, rankCount).map(_ -> random.nextInt(4)).toArray()));
  }

  /** Returns one value per call, such that all values occur about equally often. */
  private <T> List<T> shuffleAcrossCalls(List<T> values) {
    List<T> shuffled = new ArrayList<>(callCount);
    for (int i = 0; i < callCount; i++) {
      shuffled.add(values.get(i % values.size()));
    }
    Collections.shuffle(shuffled, random);
    return shuffled;
  }

  private static boolean hasUnevenForm(Collective collective) {
    return switch (collective) {
      case GATHERV, SCATTERV, ALLGATHERV, ALLTOALLV, ALLTOALLW, REDUCE_SCATTER, HALO, ROUTE -> true;
      default -> false;
    };
  }
}
