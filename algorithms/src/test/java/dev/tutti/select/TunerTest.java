package dev.tutti.select;

import static dev.tutti.dsl.Collective.ALLREDUCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Placement;
import dev.tutti.verify.Scenario;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TunerTest {
  private static final List<Long> SIZES = List.of(64L, 4096L, 262_144L);
  private static final Placement SIX_RANKS = Placement.oneHost(6);

  private static AlgorithmSelector createTunedSelector(
      Collective collective, Tuner.ScenarioTimer timer) {
    String rules = new Tuner(SIX_RANKS, 4, SIZES, timer).tune(collective);
    return AlgorithmSelector.of(
        SelectionTable.parse("tuned", SelectionTable.HEADER + rules), List.of());
  }

  private static SelectionResult selectAllReduce(
      AlgorithmSelector selector, Datatype type, long bytes, Placement placement) {
    return selector.select(Call.of(ALLREDUCE, type, bytes / 8, Op.SUM), placement);
  }

  @Test
  void eachSizeGetsItsFastestAlgorithmAndFloatsTheFastestCanonicalOne() {
    AlgorithmSelector selector =
        createTunedSelector(
            ALLREDUCE,
            scenario -> {
              boolean large = scenario.shape().count() > 1000;
              return switch (scenario.algorithm().name()) {
                case "linear" -> large ? 9 : 1;
                case "ring" -> large ? 1 : 9;
                case "halving_doubling" -> 3;
                default -> 9;
              };
            });
    assertThat(selectAllReduce(selector, Datatype.INT64, 32_768, SIX_RANKS).spec())
        .isEqualTo("allreduce=linear");
    assertThat(selectAllReduce(selector, Datatype.INT64, 32_776, SIX_RANKS).spec())
        .isEqualTo("allreduce=ring");
    assertThat(selectAllReduce(selector, Datatype.FLOAT64, 1 << 30, SIX_RANKS).spec())
        .isEqualTo("allreduce=halving_doubling");
    for (Placement other :
        List.of(
            Placement.oneHost(3),
            Placement.oneHost(7),
            SIX_RANKS.withUdp(true),
            SIX_RANKS.withCrowded(true))) {
      assertThat(selectAllReduce(selector, Datatype.INT64, 8, other).reason())
          .startsWith("table default");
    }
  }

  @Test
  void keepsDefaultBelowMinimumSpeedup() {
    String defaultSpec =
        selectAllReduce(
                AlgorithmSelector.of(SelectionTable.getDefault(), List.of()),
                Datatype.FLOAT64,
                64,
                SIX_RANKS)
            .spec();
    AlgorithmSelector selector =
        createTunedSelector(
            ALLREDUCE, scenario -> scenario.algorithm().spec().equals(defaultSpec) ? 1.03 : 1);
    assertThat(selectAllReduce(selector, Datatype.INT64, 64, SIX_RANKS).spec())
        .isEqualTo(defaultSpec);
  }

  @Test
  void resultIsIndependentOfMachineSpeedChanges() {
    for (int period = 7; period < 40; period += 8) {
      int timingsPerPhase = period;
      var timer =
          new Tuner.ScenarioTimer() {
            int timings;

            @Override
            public double measureMicros(Scenario scenario) {
              double slowdown = timings++ / timingsPerPhase % 2 == 0 ? 1 : 2;
              return slowdown * (scenario.algorithm().name().equals("linear") ? 0.8 : 1);
            }

            @Override
            public int getMaxRounds() {
              return 3;
            }
          };
      assertThat(
              selectAllReduce(
                      createTunedSelector(ALLREDUCE, timer), Datatype.FLOAT64, 4096, SIX_RANKS)
                  .spec())
          .isEqualTo("allreduce=linear");
    }
  }

  @Test
  void unconfirmedSpeedupProducesNoRule() {
    var timer =
        new Tuner.ScenarioTimer() {
          int luckyTimings = 3;

          @Override
          public double measureMicros(Scenario scenario) {
            boolean isCandidate = scenario.algorithm().name().equals("linear");
            return !isCandidate ? 1 : luckyTimings-- > 0 ? 0.5 : 1.1;
          }

          @Override
          public int getMaxRounds() {
            return 3;
          }
        };
    assertThat(new Tuner(SIX_RANKS, 4, SIZES, timer).tune(ALLREDUCE))
        .doesNotContain("allreduce=linear ");
  }

  @Test
  void aCollectiveWithLocalCountsGetsOneAlgorithmForAllSizes() {
    AlgorithmSelector selector =
        createTunedSelector(
            Collective.ALLTOALLV,
            scenario ->
                !scenario.algorithm().name().equals("pairwise")
                    ? 4
                    : scenario.shape().count() < 10 ? 5 : 1);
    assertThat(selector.select(Scenario.shape(Collective.ALLTOALLV, 8), SIX_RANKS).spec())
        .isEqualTo("alltoallv=pairwise");
  }

  @Test
  void skipsAlgorithmsWithIdenticalSchedules() {
    List<Scenario> timed = new ArrayList<>();
    Tuner.ScenarioTimer timer = scenario -> timed.add(scenario) ? 1 : 0;
    assertThat(new Tuner(Placement.oneHost(2), 2, SIZES, timer).tune(Collective.SCATTER))
        .contains("scatter=linear");
    assertThat(timed).isEmpty();
  }
}
