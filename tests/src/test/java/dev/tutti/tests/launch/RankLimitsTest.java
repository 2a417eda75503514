package dev.tutti.tests.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tutti.Job;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.tests.Command;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class RankLimitsTest {
  private static final int MAX_LOCAL_RANK_COUNT = 256;

  @Test
  void tooManyThreadRanksAreRejectedBeforeAnyRankStarts() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Job.run(MAX_LOCAL_RANK_COUNT + 1, _ -> {}))
        .withMessage("A host runs at most 256 ranks, not 257");
  }

  @Test
  @Tag("soak")
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void fullHostOfThreadRanksCommunicates() {
    int size = MAX_LOCAL_RANK_COUNT;
    var finishedCount = new AtomicInteger();
    Job.run(
        size,
        Settings.DEFAULTS.with(Setting.STARTUP_TIMEOUT, "300"),
        world -> {
          int rank = world.rank();
          long[] sum = {rank};
          world.allReduce(Span.of(sum), Op.SUM).join();
          assertThat(sum).containsExactly(size * (size - 1) / 2);

          int blockLength = 256;
          int[] sent =
              IntStream.range(0, size * blockLength)
                  .map(i -> rank * size + i / blockLength)
                  .toArray();
          int[] received = new int[sent.length];
          world.allToAll(Span.of(sent), Span.of(received)).join();
          assertThat(received)
              .isEqualTo(
                  IntStream.range(0, sent.length)
                      .map(i -> i / blockLength * size + rank)
                      .toArray());
          finishedCount.incrementAndGet();
        });
    assertThat(finishedCount).hasValue(size);
  }

  @Test
  @Tag("soak")
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void thirtyTwoHostsCommunicate(@TempDir Path directory) {
    assumeTrue(
        Command.of("sh", "-c", "unshare --net ip link set lo up").run().exitCode() == 0,
        "network namespaces need root and iproute2");
    String script =
        """
        HOSTS=$(echo h{0..31}) PER_HOST=1 launch variables "$TUTTI" exec -J -Duser.home="$PWD" \
          --startup-timeout 300 --stall-report 300 -cp "$CLASSES" %s sum
        """
            .formatted(LaunchPrograms.class.getName());
    Command command =
        ClusterTest.createClusterCommand(directory, script)
            .withVariable("HOST_COUNT", 32)
            .withTimeout(Duration.ofMinutes(9));
    ClusterTest.assertAllRanksFinished(command.run(), 32, 1);
  }
}
