package dev.tutti.tests.dense;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Job;
import dev.tutti.Rendezvous;
import dev.tutti.algorithms.Catalogue;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.access.DslAccess;
import dev.tutti.tests.Jobs;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScaleLimitsTest {
  @Test
  void excessiveRankCountIsRejected() {
    assertThatThrownBy(() -> Rendezvous.of(0, 4097, List::of)).hasMessageContaining("at most 4096");
    assertThatThrownBy(() -> Job.run(Integer.MAX_VALUE, _ -> {}))
        .hasMessageContaining("at most 4096");
  }

  @Test
  void gatherOffsetsDoNotOverflowAt4Gib() {
    long block = 2 << 20;
    var call = Call.of(Collective.GATHER, Datatype.INT8, block);
    var steps =
        DslAccess.compile(Catalogue.parse("gather=linear"), call, 0, Placement.oneHost(2048))
            .schedule()
            .getSteps();
    assertThat(steps)
        .filteredOn(step -> step.kind().isReceive())
        .hasSize(2047)
        .allMatch(step -> step.target().offset() == step.peer() * block && step.bytes() == block);
  }

  @Test
  void planRunsWithoutAllocating() {
    Job.run(
        2,
        world ->
            Jobs.assertRunsWithoutAllocating(
                world.plans().allReduce(Span.of(new double[4]), Op.SUM)));
  }
}
