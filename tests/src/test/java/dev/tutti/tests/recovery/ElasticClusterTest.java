package dev.tutti.tests.recovery;

import static dev.tutti.tests.recovery.ElasticJobDriver.assertConsistentAttempts;
import static dev.tutti.tests.recovery.ElasticJobDriver.parseEntries;
import static dev.tutti.tests.recovery.ElasticJobDriver.parsePids;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.tests.Command;
import dev.tutti.tests.Command.CommandResult;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Elastic jobs on the three hosts of {@code tests/cluster/hosts}, with one rank on each. */
@Tag("integration")
class ElasticClusterTest {
  private static final String FUNCTIONS =
      """
      rank=("$TUTTI" exec -J -Duser.home="$PWD" -cp "$CLASSES" "$PROGRAM" .)
      await_lines() { until (($(grep -c "$1" out) >= $2)); do sleep 0.1; done; }
      kill_rank() { kill -9 "$(awk "/^attempt $1 $2 / { print \\$4 }" out)"; }
      touch out
      """;

  @TempDir Path directory;

  @Test
  void jobShrinksToOneRankUnderSlurm() {
    CommandResult result =
        runScript(
            """
            launch slurm-shell srun --no-kill --kill-on-bad-exit=0 --wait=0 -N 3 "${rank[@]}" >>out &
            await_lines '^attempt 0' 3; kill_rank 0 0
            await_lines '^attempt 1' 2; kill_rank 1 1
            await_lines '^attempt 2' 1; touch stop
            """);

    assertThat(parseEntries(result.out()).getLast().previousRanks()).isEqualTo(List.of(0));
    assertThat(parsePids(result.out(), "finished")).hasSize(1);
    assertThat(result.err()).containsOnlyOnce("Lost rank 0").containsOnlyOnce("Lost rank 2");
  }

  @Test
  void onlyTheMajorityGoesOnWhenRankZeroIsCutOff() {
    CommandResult result =
        runScript(
            """
            PER_HOST=1 launch variables "${rank[@]}" >>out &
            await_lines '^attempt 0' 3; ip address flush dev eth0
            await_lines '^attempt 1' 2; touch stop
            """);

    assertThat(parseEntries(result.out()))
        .filteredOn(entry -> entry.index() > 0)
        .hasSize(2)
        .allMatch(entry -> entry.previousRanks().equals(List.of(1, 2)));
    assertThat(parsePids(result.out(), "finished")).hasSize(2);
    assertThat(result.err()).contains("Lost rank 0", "Rank 0 is out of the job", "not a majority");
  }

  /** {@code script} starts the job in the background. The launcher's exit code is ignored. */
  private CommandResult runScript(String script) {
    Path hosts = Command.REPOSITORY_ROOT.resolve("tests/cluster/hosts");
    CommandResult result =
        Command.of(hosts, "bash", "-c", FUNCTIONS + script + "wait $!; cat out")
            .withDirectory(directory)
            .withVariable("TUTTI", Command.TUTTI)
            .withVariable("CLASSES", System.getProperty("java.class.path"))
            .withVariable("PROGRAM", ElasticProgram.class.getName())
            .run();
    assertConsistentAttempts(result.out());
    return result;
  }
}
