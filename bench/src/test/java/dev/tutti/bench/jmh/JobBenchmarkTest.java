package dev.tutti.bench.jmh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.cli.measure.workload.BenchmarkCase.BufferKind;
import dev.tutti.cli.measure.workload.BenchmarkCase.CallMode;
import dev.tutti.dsl.Collective;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("integration")
class JobBenchmarkTest {
  /** A workload throws if a result is wrong, and the last step if a peer has failed. */
  @ParameterizedTest
  @MethodSource("createBenchmarks")
  void peersAreProcessesThatExitWithTheBenchmark(AbstractJobBenchmark benchmark) throws Exception {
    List<ProcessHandle> otherChildren = ProcessHandle.current().children().toList();
    benchmark.startJob();
    List<ProcessHandle> peers =
        ProcessHandle.current().children().filter(child -> !otherChildren.contains(child)).toList();
    for (int i = 0; i < 20; i++) {
      benchmark.runIteration();
    }
    benchmark.stopJob();
    assertThat(peers).hasSize(benchmark.ranks - 1).noneMatch(ProcessHandle::isAlive);
  }

  @Test
  void pingPongOnThreeRanksIsRejected() {
    assertThatIllegalArgumentException()
        .isThrownBy(createPingPong(3)::startJob)
        .withMessageContaining("ranks=3");
  }

  static Stream<AbstractJobBenchmark> createBenchmarks() {
    // In a reduce, ranks that are not the root run ahead of rank 0.
    var collective = new CollectiveBenchmark();
    collective.ranks = 3;
    collective.collective = Collective.REDUCE;
    collective.bytes = 8;
    collective.mode = CallMode.PLANS;
    collective.memory = BufferKind.ALLOCATED;
    var batch = new BatchBenchmark();
    batch.ranks = 2;
    batch.calls = "mixed";
    batch.method = "future";
    var view = new ViewBenchmark();
    view.ranks = 2;
    view.exchange = "faces-8";
    view.variant = "described";
    return Stream.of(collective, batch, view, createPingPong(2));
  }

  private static MessageBenchmark createPingPong(int rankCount) {
    var benchmark = new MessageBenchmark();
    benchmark.ranks = rankCount;
    benchmark.exchange = "ping-pong";
    benchmark.bytes = 8;
    return benchmark;
  }
}
