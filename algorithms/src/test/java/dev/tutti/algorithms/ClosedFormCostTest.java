package dev.tutti.algorithms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.simulate.LogGP;
import dev.tutti.simulate.Simulator;
import dev.tutti.verify.Scenario;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The simulator, on compiled schedules, against the costs that the textbooks give. */
class ClosedFormCostTest {
  private static final double L = 1000;
  private static final double O = 50;
  private static final double G = 2;
  private static final double REDUCE = 0.5;
  private static final int N = 4096;

  /** With no gap between messages, and free copies. */
  private static final LogGP MACHINE = new LogGP(L, O, 0, G, 0, 0, REDUCE);

  private static double simulate(String spec, int ranks, long bytes) {
    return Simulator.simulate(Scenario.of(Catalogue.parse(spec), ranks, bytes).ensemble(), MACHINE)
        .totalNs();
  }

  private static double getMessageNs(double bytes) {
    return O + L + bytes * G + O;
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 6})
  void matchesOnPowersOfTwo(int log) {
    int p = 1 << log;
    double transferredBytes = (double) N * (p - 1) / p;
    assertThat(simulate("barrier=dissemination", p, 0)).isEqualTo(log * getMessageNs(0));
    assertThat(simulate("bcast=binomial", p, N)).isEqualTo(log * getMessageNs(N));
    assertThat(simulate("bcast=linear", p, N)).isEqualTo((p - 2) * N * G + getMessageNs(N));
    assertThat(simulate("gather=linear", p, N)).isEqualTo((p - 2) * N * G + getMessageNs(N));
    assertThat(simulate("allgather=ring", p, N)).isEqualTo((p - 1) * getMessageNs(N));
    assertThat(simulate("alltoall=pairwise", p, N)).isEqualTo((p - 1) * getMessageNs(N));
    assertThat(simulate("allreduce=recursive_doubling", p, N))
        .isEqualTo(log * (getMessageNs(N) + N * REDUCE));
    assertThat(simulate("allreduce=ring", p, N))
        .isEqualTo(2 * (p - 1) * getMessageNs(0) + transferredBytes * (2 * G + REDUCE));
    assertThat(simulate("allreduce=halving_doubling", p, N))
        .isEqualTo(2 * log * getMessageNs(0) + transferredBytes * (2 * G + REDUCE));
  }

  @Test
  void pipelineCostIsDepthPlusSegments() {
    assertThat(simulate("bcast=chain:segment=512", 5, N))
        .isEqualTo(4 * getMessageNs(512) + 7 * 512 * G);
  }

  @Test
  @Tag("soak")
  void matchesOn65536Ranks() {
    assertThat(simulate("allreduce=recursive_doubling", 1 << 16, N))
        .isEqualTo(16 * (getMessageNs(N) + N * REDUCE));
  }

  @Test
  void rejectsScenarioAboveStepLimit() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> simulate("allgather=ring", 4096, 8))
        .withMessageContaining("the limit is");
  }
}
