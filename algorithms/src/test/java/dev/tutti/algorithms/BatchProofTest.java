package dev.tutti.algorithms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Blocks;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Peer;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.Task;
import dev.tutti.dsl.Trait;
import dev.tutti.schedule.Opcode;
import dev.tutti.simulate.LogGP;
import dev.tutti.simulate.Simulator;
import dev.tutti.verify.BatchScenario;
import dev.tutti.verify.Scenario;
import dev.tutti.verify.Scenario.InPlace;
import dev.tutti.verify.Verdict;
import dev.tutti.verify.access.VerifierAccess;
import dev.tutti.verify.model.ScheduleGraph;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Merged schedules: the verifier proves them, and their short messages are joined. */
class BatchProofTest {
  /**
   * In place, a rank answers a lower rank only after it has received from it; the messages are the
   * same either way.
   */
  private static final Algorithm REORDERS_IN_PLACE =
      Algorithm.of(
          Collective.ALLTOALL,
          "reorders_in_place",
          me -> {
            Blocks saved = me.scratchLike(me.inputBlocks());
            me.copy(me.inputBlocks().all(), saved.all());
            me.copy(saved.at(0), me.outputBlocks().at(0));
            for (Peer peer : me.others()) {
              Task receive = peer.receive(me.outputBlocks().of(peer));
              boolean answers = me.call().inPlace() && peer.rank() < me.rank();
              peer.send(saved.of(peer)).after(answers ? List.of(receive) : List.of());
            }
          });

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 7, 8, 12})
  void randomBatchesAreProved(int rankCount) {
    proveRandomBatches(rankCount, 12);
  }

  @Tag("soak")
  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 17, 33})
  void manyRandomBatchesAreProved(int rankCount) {
    proveRandomBatches(rankCount, 6000 / rankCount);
  }

  private static void proveRandomBatches(int rankCount, int batchCount) {
    var random = new SplittableRandom(rankCount);
    for (int i = 0; i < batchCount; i++) {
      Placement placement = Placement.blocks(rankCount, 1 + random.nextInt(rankCount));
      List<Scenario> calls =
          Stream.generate(() -> createRandomCall(random, placement))
              .flatMap(Optional::stream)
              .limit(1 + random.nextInt(12))
              .toList();
      assertProved(calls);
    }
  }

  private static Optional<Scenario> createRandomCall(SplittableRandom random, Placement placement) {
    Algorithm algorithm = Catalogue.all().get(random.nextInt(Catalogue.all().size()));
    Collective collective = algorithm.collective();
    long byteCount = random.nextInt(5) == 0 ? random.nextInt(1 << 17) * 8L : random.nextInt(300);
    Call shape = Scenario.shape(collective, byteCount);
    shape = collective.rooted() ? shape.withRoot(random.nextInt(placement.size())) : shape;
    InPlace inPlace = InPlace.values()[random.nextInt(InPlace.values().length)];
    return collective.dense() && algorithm.refusal(shape, placement.size()).isEmpty()
        ? Optional.of(new Scenario(algorithm, shape, placement, random.nextBoolean(), inPlace))
        : Optional.empty();
  }

  @Test
  void oneRoundCallsOfAnyCollectiveShareOneMessagePerPeer() {
    List<Scenario> calls =
        Stream.of(
                "allreduce=one_round",
                "bcast=linear",
                "barrier=one_round",
                "scan=one_round",
                "gatherv=linear",
                "scatterv=linear",
                "allgatherv=linear",
                "alltoallv=linear",
                "alltoallw=linear",
                "reduce_scatter=direct")
            .map(Catalogue::parse)
            .map(algorithm ->
                new Scenario(
                    algorithm,
                    Scenario.shape(algorithm.collective(), 24),
                    Placement.oneHost(5),
                    true,
                    InPlace.ODD_RANKS))
            .toList();
    assertProved(calls);
    assertThat(countMessages(calls)).isEqualTo(5 * 4);
  }

  @Test
  void callsWithSeveralRoundsShareOneMessagePerRound() {
    Algorithm doubling = Catalogue.parse("allreduce=recursive_doubling");
    List<Scenario> calls =
        List.of(
            Scenario.of(doubling, 64, 8),
            Scenario.of(doubling, 64, 3),
            Scenario.of(Catalogue.parse("barrier=recexch:radix=2"), 64, 0));
    assertProved(calls);
    assertThat(countMessages(calls)).isEqualTo(64 * 6);
  }

  /** Joining each pair's first messages would make every rank wait for the one before it. */
  @Test
  void chainsFromEveryRootDoNotWaitForEachOther() {
    Algorithm chain = Catalogue.parse("bcast=chain");
    assertProved(
        IntStream.range(0, 6)
            .mapToObj(root ->
                Scenario.of(
                    chain,
                    Scenario.shape(Collective.BCAST, 8).withRoot(root),
                    Placement.oneHost(6)))
            .toList());
  }

  @ParameterizedTest
  @EnumSource(InPlace.class)
  void rankWhoseOrderDependsOnBeingInPlaceStillJoins(InPlace inPlace) {
    Call shape = Scenario.shape(Collective.ALLTOALL, 16);
    var reordered = new Scenario(REORDERS_IN_PLACE, shape, Placement.oneHost(3), false, inPlace);
    Algorithm mirrored =
        Algorithm.of(
            Collective.BARRIER,
            "all_pairs",
            me ->
                me.others()
                    .forEach(peer -> {
                      peer.signal();
                      peer.awaitSignal();
                    }));
    List<Scenario> calls = List.of(reordered, Scenario.of(mirrored, 3, 0), reordered);
    assertProved(calls);
    assertThat(countMessages(calls)).isEqualTo(3 * 2);
  }

  @Test
  void irregularAlgorithmWithoutThePromiseKeepsItsMessages() {
    Algorithm skipsEmptyBlocks = createSparseAllToAll();
    Call shape = Scenario.shape(Collective.ALLTOALLV, 16);
    var sparse = new Scenario(skipsEmptyBlocks, shape, Placement.oneHost(5), true, InPlace.NO_RANK);
    assertProved(List.of(sparse, sparse));
    assertThat(countMessages(List.of(sparse, sparse)))
        .isEqualTo(2 * countMessages(List.of(sparse)));
  }

  @Test
  void brokenPromiseIsRejected() {
    Algorithm skipsEmptyBlocks =
        Algorithm.of(
                Collective.GATHERV,
                "skips_empty_blocks",
                me -> {
                  if (!me.isRoot() && me.input().count() > 0) {
                    me.root().send(me.input());
                  } else if (me.isRoot()) {
                    me.copy(me.input(), me.outputBlocks().at(0));
                    me.others().stream()
                        .filter(peer -> me.outputBlocks().of(peer).count() > 0)
                        .forEach(peer -> peer.receive(me.outputBlocks().of(peer)));
                  }
                })
            .promising(Trait.IGNORES_SIZES);
    Call shape = Scenario.shape(Collective.GATHERV, 16);
    var call = new Scenario(skipsEmptyBlocks, shape, Placement.oneHost(5), true, InPlace.NO_RANK);
    assertThatThrownBy(() -> BatchScenario.of(call, call).verify())
        .hasMessageContaining("gatherv=skips_empty_blocks cannot run in a batch")
        .hasMessageContaining("IGNORES_SIZES");
  }

  @Test
  void findingNamesItsCall() {
    Algorithm wrong =
        Algorithm.of(Collective.ALLREDUCE, "copies_only", me -> me.copy(me.input(), me.output()));
    Verdict verdict =
        BatchScenario.of(
                Scenario.of(Catalogue.parse("allreduce=one_round"), 2, 8), Scenario.of(wrong, 2, 8))
            .verify();
    assertThat(verdict.toString())
        .contains("call 2: allreduce=copies_only", "call2.out")
        .doesNotContain("call1.out");
  }

  @Test
  void scratchOfLongCallsDoesNotGrowWithTheirNumber() {
    Scenario call = Scenario.of(Catalogue.parse("allreduce=direct"), 4, 4 << 20);
    long fewCallsBytes = getGraph(Collections.nCopies(8, call)).schedule(0).getScratchBytes();
    assertThat(fewCallsBytes).isPositive();
    assertThat(getGraph(Collections.nCopies(80, call)).schedule(0).getScratchBytes())
        .isEqualTo(fewCallsBytes);
    assertProved(Collections.nCopies(20, call));
  }

  @Test
  void longCallsOverlap() {
    Scenario call = Scenario.of(Catalogue.parse("bcast=chain:segment=1048576"), 8, 1 << 20);
    double aloneNs = Simulator.simulate(call.ensemble(), LogGP.SHARED_MEMORY).totalNs();
    assertThat(
            Simulator.simulate(BatchScenario.of(call, call).ensemble(), LogGP.SHARED_MEMORY)
                .totalNs())
        .isLessThan(1.5 * aloneNs);
  }

  private static Algorithm createSparseAllToAll() {
    return Algorithm.of(
        Collective.ALLTOALLV,
        "sparse",
        me -> {
          me.copy(me.inputBlocks().at(0), me.outputBlocks().at(0));
          for (Peer peer : me.others()) {
            if (me.inputBlocks().of(peer).count() > 0) {
              peer.send(me.inputBlocks().of(peer));
            }
            if (me.outputBlocks().of(peer).count() > 0) {
              peer.receive(me.outputBlocks().of(peer));
            }
          }
        });
  }

  private static void assertProved(List<Scenario> calls) {
    assertThat(new BatchScenario(calls).verify().findings()).as("%s", calls).isEmpty();
  }

  private static long countMessages(List<Scenario> calls) {
    ScheduleGraph graph = getGraph(calls);
    return IntStream.range(0, graph.vertices())
        .filter(vertex -> graph.kind(vertex) == Opcode.SEND)
        .count();
  }

  private static ScheduleGraph getGraph(List<Scenario> calls) {
    return VerifierAccess.getGraph(new BatchScenario(calls).ensemble());
  }
}
