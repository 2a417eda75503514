package dev.tutti.show;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.algorithms.Catalogue;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.show.model.Drawing;
import dev.tutti.show.model.Drawing.RankLane;
import dev.tutti.show.model.Drawing.TrafficLink;
import dev.tutti.show.model.DrawnStep;
import dev.tutti.show.model.StepCategory;
import dev.tutti.show.predict.ScenarioRenderer;
import dev.tutti.simulate.LogGP;
import dev.tutti.simulate.Simulator;
import dev.tutti.verify.Scenario;
import dev.tutti.verify.StepId;
import java.util.List;
import org.junit.jupiter.api.Test;

class DrawingTest {
  @Test
  void ringTotalsMatchClosedForm() {
    Drawing ring = PictureFixtures.render(6, 6000, "allreduce=ring").drawings().getFirst();
    var scenario = Scenario.of(Catalogue.parse("allreduce=ring"), 6, 6000);

    assertThat(ring.totals().rounds()).isEqualTo(10);
    assertThat(ring.totals().messages()).isEqualTo(60);
    assertThat(ring.totals().bytes()).isEqualTo(60_000);
    assertThat(ring.totals().nanos())
        .isEqualTo(Simulator.simulate(scenario.ensemble(), LogGP.SHARED_MEMORY).totalNs());
    assertThat(ring.traffic()).hasSize(6).contains(new TrafficLink(5, 0, 10, 10_000));
  }

  @Test
  void binomialTreeRoundCountEqualsDepth() {
    Drawing tree = PictureFixtures.render(16, 8, "bcast=binomial").drawings().getFirst();

    assertThat(tree.totals().rounds()).isEqualTo(4);
    assertThat(tree.criticalPath().stream().map(StepId::rank).distinct())
        .containsExactly(0, 8, 12, 14, 15);
  }

  @Test
  void dependenciesNameConflictingMemory() {
    RankLane lane =
        PictureFixtures.render(2, 16, "allreduce=ring").drawings().getFirst().ranks().getFirst();

    assertThat(
            lane.steps().stream()
                .flatMap(step -> step.after().stream())
                .map(DrawnStep.StepDependency::reason))
        .contains("reads out[0..8), which the earlier step writes");
    assertThat(
            lane.written().stream()
                .flatMap(step -> step.after().stream())
                .map(DrawnStep.StepDependency::reason))
        .contains("overwrites out[8..16), which the earlier step reads");
  }

  @Test
  void everyAlgorithmHasMatchedMessageEndpoints() {
    for (var algorithm : Catalogue.all()) {
      var scenario = Scenario.of(algorithm, 4, 64);
      if (algorithm.refusal(scenario.call(0), 4).isPresent()) {
        continue;
      }
      Drawing drawing =
          ScenarioRenderer.render(List.of(scenario), LogGP.SHARED_MEMORY, null)
              .drawings()
              .getFirst();
      assertThat(drawing.findings()).isEmpty();
      drawing.forEachStep((id, step) -> {
        assertThat(step.action()).as("%s, %s", algorithm, id).doesNotContain("slot", "-");
        if (step.category() == StepCategory.SEND) {
          DrawnStep receive = drawing.getStep(step.receiver());
          assertThat(receive.message().partner()).isEqualTo(id.step());
          assertThat(receive.bytes()).isEqualTo(step.bytes());
          assertThat(receive.start()).isGreaterThan(step.start());
        }
      });
    }
  }

  @Test
  void deadlockFindingListsCycle() {
    Picture picture = PictureFixtures.render(3, 0, PictureFixtures.DEADLOCKED);
    Drawing drawing = picture.drawings().getFirst();

    assertThat(drawing.totals().nanos()).isNull();
    assertThat(drawing.findings().getFirst().steps().stream().map(StepId::rank)).contains(0, 1, 2);
    drawing.forEachStep((_, step) -> assertThat(step.unfinished()).isTrue());
    assertThat(picture.toString()).contains("never finishes", "FAULT: ", "?2?");
  }

  @Test
  void oversizedPictureIsRejectedBeforeAllRanksCompile() {
    int[] compiledRankCount = {0};
    var counted =
        Algorithm.of(
            Collective.BARRIER,
            "everybody",
            me -> {
              compiledRankCount[0]++;
              me.others().forEach(peer -> peer.signal());
            });

    assertThatIllegalArgumentException()
        .isThrownBy(() -> PictureFixtures.render(500, 0, counted))
        .withMessageContainingAll("about 249,500 steps", "100,000");
    assertThat(compiledRankCount[0]).isLessThan(10);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PictureFixtures.render(1025, 8, "bcast=binomial"))
        .withMessageContaining("1,024 ranks");
  }
}
