package dev.tutti.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Job;
import dev.tutti.tests.Jobs;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranks that wait ten seconds for a late one use under 5% of a core. */
@Tag("slow")
class IdleRanksTest {
  /** Excludes the JIT's threads, whose CPU time varies with the load on the machine. */
  @Test
  void waitingThreadsUseLittleCpu() {
    assertLowCpuUsage("ipc", "threads");
  }

  @Tag("soak")
  @ParameterizedTest
  @ValueSource(strings = {"ipc", "udp"})
  void waitingProcessesUseLittleCpu(String transport) {
    assertLowCpuUsage(transport, "process");
  }

  private static void assertLowCpuUsage(String transport, String scope) {
    var command =
        Jobs.createRunCommand(3, IdleRanksProgram.class, "--transport", transport)
            .addArguments(10, scope);
    assertThat(command.run().getLinesOfCleanRun())
        .hasSize(2)
        .allSatisfy(cpuFraction -> assertThat(Double.parseDouble(cpuFraction)).isLessThan(0.05));
  }

  static final class IdleRanksProgram {
    static void main(String[] args) {
      Duration delay = Duration.ofSeconds(Long.parseLong(args[0]));
      Job.run(world -> {
        world.barrier().join();
        long beforeNs = getCpuTimeNs(args[1]);
        Thread.sleep(world.rank() == 2 ? delay : Duration.ZERO);
        world.barrier().join();
        if (world.rank() != 2) {
          IO.println((double) (getCpuTimeNs(args[1]) - beforeNs) / delay.toNanos());
        }
      });
    }

    private static long getCpuTimeNs(String scope) {
      var threads = ManagementFactory.getThreadMXBean();
      return scope.equals("threads")
          ? LongStream.of(threads.getAllThreadIds()).map(threads::getThreadCpuTime).sum()
          : ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }
  }
}
