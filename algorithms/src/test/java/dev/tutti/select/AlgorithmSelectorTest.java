package dev.tutti.select;

import static dev.tutti.dsl.Collective.ALLGATHER;
import static dev.tutti.dsl.Collective.ALLREDUCE;
import static dev.tutti.dsl.Collective.BCAST;
import static dev.tutti.dsl.Collective.REDUCE;
import static dev.tutti.dsl.Collective.REDUCE_SCATTER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.algorithms.Catalogue;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.Trait;
import dev.tutti.schedule.Opcode;
import dev.tutti.verify.Scenario;
import dev.tutti.verify.Scenario.InPlace;
import dev.tutti.verify.access.VerifierAccess;
import dev.tutti.verify.model.ScheduleGraph;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AlgorithmSelectorTest {
  private static final Op ORDERED = Op.ordered("digits", (_, _, _) -> {});
  private static final Placement FOUR_RANKS = Placement.oneHost(4);

  private static AlgorithmSelector createSelector(String table) {
    return AlgorithmSelector.of(SelectionTable.load(table), List.of());
  }

  private static Call createSumCall(Datatype type, long count) {
    return Call.of(ALLREDUCE, type, count, Op.SUM);
  }

  @ParameterizedTest
  @CsvSource({
    "mpich, barrier, 5, 0, recexch",
    "mpich, bcast, 7, 1048576, binomial",
    "mpich, bcast, 8, 12287, binomial",
    "mpich, bcast, 8, 12288, scatter_recexch",
    "mpich, bcast, 9, 12288, scatter_ring",
    "mpich, bcast, 8, 524288, scatter_ring",
    "mpich, allreduce, 4, 2048, recursive_doubling",
    "mpich, allreduce, 4, 2056, halving_doubling",
    "mpich, allreduce, 258, 2056, recursive_doubling",
    "mpich, reduce, 4, 2048, binomial",
    "mpich, reduce, 4, 2056, halving_gather",
    "mpich, allgather, 4, 131071, recexch",
    "mpich, allgather, 4, 131072, ring",
    "mpich, allgather, 5, 16383, bruck",
    "mpich, allgather, 5, 16384, ring",
    "mpich, alltoall, 8, 2048, bruck",
    "mpich, alltoall, 7, 2048, scattered",
    "mpich, alltoall, 8, 32768, scattered",
    "mpich, alltoall, 8, 32769, pairwise",
    "mpich, alltoallv, 8, 8, blocked",
    "mpich, reduce_scatter, 4, 131064, recursive_halving",
    "mpich, reduce_scatter, 4, 131072, pairwise",
    "mpich, gather, 4, 8, binomial",
    "mpich, scatterv, 4, 8, linear",
    "simgrid, bcast, 64, 1048576, binomial",
    "simgrid, barrier, 64, 0, linear",
    "simgrid, allgather, 64, 8, linear",
    "simgrid, scan, 64, 8, recursive_doubling"
  })
  void referenceTablesMatchTheirSourceLibraries(
      String table, String collective, int ranks, long bytes, String expected) {
    Call call = Scenario.shape(Collective.named(collective), bytes);
    assertThat(createSelector(table).select(call, Placement.oneHost(ranks)).algorithm().name())
        .isEqualTo(expected);
  }

  @Test
  void onlyOneRankOfAHostCrossesTheNetworkUnlessThatWouldChangeRounding() {
    AlgorithmSelector selector = createSelector("default");
    Call integers = createSumCall(Datatype.INT64, 100);
    assertThat(selector.select(integers, Placement.blocks(6, 2)).algorithm().name())
        .isEqualTo("two_level");
    assertThat(selector.select(integers, Placement.blocks(6, 1)).algorithm().name())
        .isNotEqualTo("two_level");
    assertThat(
            selector
                .select(createSumCall(Datatype.FLOAT64, 100), Placement.blocks(6, 2))
                .algorithm())
        .matches(algorithm -> algorithm.has(Trait.CANONICAL_TREE));
  }

  /** Some rank on each host needs the whole vector, so one vector is the lower bound. */
  @ParameterizedTest
  @CsvSource({"2, 8", "3, 2", "3, 8", "4, 6", "5, 12"})
  void largeCallBoundsTrafficPerHostLink(int hosts, int ranksPerHost) {
    Placement placement = Placement.blocks(hosts * ranksPerHost, ranksPerHost);
    long bytes = 1 << 20;
    for (Collective collective : List.of(ALLREDUCE, REDUCE, BCAST, ALLGATHER, REDUCE_SCATTER)) {
      Call call = Scenario.shape(collective, bytes);
      boolean blocks = collective == ALLGATHER || collective == REDUCE_SCATTER;
      Algorithm chosen = createSelector("default").select(call, placement).algorithm();
      assertThat(
              getMaxLinkBytes(
                  VerifierAccess.getGraph(Scenario.of(chosen, call, placement).ensemble()),
                  placement))
          .as(chosen.toString())
          .isBetween(bytes, blocks ? 2 * bytes * placement.size() : 4 * bytes);
    }
  }

  @Test
  void roundRobinPlacementUsesGeneralRules() {
    Placement roundRobin = Placement.of(IntStream.range(0, 24).map(rank -> rank % 3).toArray());
    Placement blocks = Placement.of(IntStream.range(0, 24).map(rank -> rank / 8).toArray());
    Call call = createSumCall(Datatype.FLOAT64, 1 << 17);
    assertThat(createSelector("default").select(call, roundRobin).algorithm().name())
        .isEqualTo("direct");
    assertThat(createSelector("default").select(call, blocks).algorithm().name())
        .isEqualTo("halving_doubling");
  }

  private static long getMaxLinkBytes(ScheduleGraph graph, Placement placement) {
    long[] linkBytes = new long[2 * placement.hosts()];
    for (int vertex = 0; vertex < graph.vertices(); vertex++) {
      if (graph.kind(vertex) == Opcode.SEND) {
        int from = placement.hostOf(graph.rank(vertex));
        int to = placement.hostOf(graph.peer(vertex));
        if (from != to) {
          linkBytes[2 * from] += graph.bytes(vertex);
          linkBytes[2 * to + 1] += graph.bytes(vertex);
        }
      }
    }
    return LongStream.of(linkBytes).max().orElseThrow();
  }

  @ParameterizedTest
  @ValueSource(strings = {"default", "simgrid", "mpich"})
  void allRanksSelectTheSameApplicableAlgorithm(String table) {
    AlgorithmSelector selector = createSelector(table);
    var random = new Random(table.hashCode());
    List<Algorithm> dense =
        Catalogue.all().stream().filter(each -> each.collective().dense()).toList();
    for (int trial = 0; trial < 3000; trial++) {
      Algorithm any = dense.get(random.nextInt(dense.size()));
      int ranks = 1 + random.nextInt(1 << random.nextInt(8));
      Call shape = Scenario.shape(any.collective(), 8 * random.nextLong(1 << random.nextInt(24)));
      if (any.collective().reduces() && random.nextBoolean()) {
        shape = Call.of(any.collective(), Datatype.INT64, shape.count(), ORDERED);
      }
      var placement =
          Placement.blocks(ranks, 1 + random.nextInt(2 * ranks)).withCrowded(random.nextBoolean());
      var scenario = new Scenario(any, shape, placement, random.nextBoolean(), InPlace.ODD_RANKS);
      Algorithm chosen = selector.select(scenario.call(0), placement).algorithm();
      assertThat(selector.select(scenario.call(random.nextInt(ranks)), placement).algorithm())
          .as("%s", scenario)
          .isEqualTo(chosen);
      assertThat(chosen.refusal(shape, ranks)).isEmpty();
      if (table.equals("default") && any.collective().reduces()) {
        assertThat(chosen.has(Trait.CANONICAL_TREE)).as("%s for %s", chosen, scenario).isTrue();
      }
    }
  }

  @Test
  void floatsAndUserOpsSkipNonCanonicalRules() {
    var selector =
        AlgorithmSelector.of(
            SelectionTable.parse("mine", "tutti-table 1\nallreduce=ring\nallreduce=linear"),
            List.of());
    assertThat(selector.select(createSumCall(Datatype.INT32, 9), FOUR_RANKS).spec())
        .isEqualTo("allreduce=ring");
    Op userOp = Op.commutative("kahan", (_, _, _) -> {});
    assertThat(
            selector.select(Call.of(ALLREDUCE, Datatype.bytes(16), 9, userOp), FOUR_RANKS).spec())
        .isEqualTo("allreduce=linear");
    assertThat(selector.select(createSumCall(Datatype.FLOAT32.times(3), 9), FOUR_RANKS).reason())
        .isEqualTo(
            """
            table mine, line 3: allreduce=linear
            passed over table mine, line 2: allreduce=ring (it does not reduce in the canonical tree)\
            """);
  }

  @Test
  void forcingTableIgnoresReproducibilityButNotRestrictions() {
    var selector =
        AlgorithmSelector.of(
            SelectionTable.parse("mine", "tutti-table 1\nforcing\nallreduce=ring"), List.of());
    assertThat(selector.select(createSumCall(Datatype.FLOAT64, 9), FOUR_RANKS).spec())
        .isEqualTo("allreduce=ring");
    assertThat(selector.select(Call.of(ALLREDUCE, Datatype.INT64, 9, ORDERED), FOUR_RANKS).reason())
        .startsWith("table default, line")
        .endsWith("(it needs a commutative op)");
  }

  @Test
  void forcedAlgorithmIsSelectedOrCallIsRejected() {
    var selector = AlgorithmSelector.of(SelectionTable.getDefault(), List.of("allreduce=ring"));
    assertThat(selector.select(createSumCall(Datatype.FLOAT64, 1), FOUR_RANKS))
        .hasToString("allreduce=ring\n  forced");
    assertThat(selector.select(Call.barrier(), FOUR_RANKS).reason()).startsWith("table default");
    assertThat(
            selector
                .withoutForcedAlgorithms()
                .select(createSumCall(Datatype.FLOAT64, 1), FOUR_RANKS)
                .reason())
        .startsWith("table default");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> selector.select(Call.of(ALLREDUCE, Datatype.INT64, 9, ORDERED), FOUR_RANKS))
        .withMessageContaining("needs a commutative op");
    assertThatIllegalArgumentException()
        .isThrownBy(() ->
            AlgorithmSelector.of(
                SelectionTable.getDefault(), List.of("allreduce=ring", "allreduce=linear")))
        .withMessageContaining("cannot force both");
  }
}
