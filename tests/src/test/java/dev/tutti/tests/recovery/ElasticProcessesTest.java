package dev.tutti.tests.recovery;

import static dev.tutti.tests.recovery.ElasticJobDriver.killProcess;
import static dev.tutti.tests.recovery.ElasticJobDriver.parsePids;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.tests.Command;
import dev.tutti.tests.Command.CommandResult;
import dev.tutti.tests.faults.MemoryFootprint;
import dev.tutti.tests.recovery.ElasticJobDriver.AttemptEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Elastic jobs under {@code tutti run} whose processes are killed or paused. */
class ElasticProcessesTest {
  @TempDir Path directory;

  @Test
  void rankZeroIsReplacedAndTheJobShrinksOnceRestartsAreUsedUp() throws IOException {
    try (var job = ElasticJobDriver.start(3, directory, "--max-restarts", 1)) {
      killProcess(job.awaitAttempt(0).get(0).pid());
      List<AttemptEntry> second = job.awaitAttempt(1);
      assertThat(second.getFirst().previousRanks()).containsExactly(-1, 1, 2);
      killProcess(second.get(1).pid());
      assertThat(job.awaitAttempt(2).getFirst().previousRanks()).containsExactly(0, 2);

      assertThat(job.stopJob().err().lines())
          .containsExactly(
              "tutti: Lost rank 0: its process exited with code 137 (signal 9)",
              "tutti: Restarting rank 0 (1 of 1)",
              "tutti: Lost rank 1: its process exited with code 137 (signal 9)");
    }
  }

  @Tag("integration")
  @Test
  void jobSurvivesRandomKills() throws Exception {
    killRandomly("auto", 1, 6);
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({"auto,2", "auto,3", "udp,4"})
  void jobSurvivesManyRandomKills(String transport, long seed) throws Exception {
    killRandomly(transport, seed, 25);
  }

  /**
   * The kills come in bursts, which hit start-up and recovery. One rank of each burst is spared.
   */
  private void killRandomly(String transport, long seed, int killCount) throws Exception {
    var random = new SplittableRandom(seed);
    int rankCount = 4;
    try (var job =
        ElasticJobDriver.start(
            rankCount, directory, "--max-restarts", killCount - 2, "--transport", transport)) {
      var killedPids = new ArrayList<Long>();
      List<AttemptEntry> entries = job.awaitAttempt(0);
      while (killedPids.size() < killCount) {
        long sparedPid = entries.get(random.nextInt(entries.size())).pid();
        for (int burst = random.nextInt(1, 4);
            burst > 0 && killedPids.size() < killCount;
            burst--) {
          Thread.sleep(random.nextInt(1 << random.nextInt(11)));
          var candidates = new ArrayList<>(parsePids(job.command().readOutput(), "started"));
          candidates.removeIf(pid -> pid == sparedPid || killedPids.contains(pid));
          killedPids.add(candidates.get(random.nextInt(candidates.size())));
          killProcess(killedPids.getLast());
        }
        entries = awaitAttemptWithout(job, killedPids, entries.getFirst().index());
      }
      CommandResult result = job.stopJob();

      assertThat(parsePids(result.out(), "finished")).hasSize(rankCount - 2);
      assertThat(result.err().lines())
          .allMatch(line -> line.matches("tutti: (Lost|Restarting) rank .*"))
          .filteredOn(line -> line.contains("Lost"))
          .hasSize(killCount);
    }
  }

  private static List<AttemptEntry> awaitAttemptWithout(
      ElasticJobDriver job, List<Long> killedPids, int lastIndex) {
    var complete = new ArrayList<AttemptEntry>();
    job.waitUntil(() -> {
      int index = ElasticJobDriver.parseEntries(job.command().readOutput()).getLast().index();
      complete.clear();
      complete.addAll(job.listEntries(index));
      complete.removeIf(entry -> killedPids.contains(entry.pid()));
      return index > lastIndex
          && !complete.isEmpty()
          && complete.size() == complete.getFirst().previousRanks().size();
    });
    return complete;
  }

  @Tag("soak")
  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void hundredRecoveriesLeaveDescriptorsThreadsAndMemoryFlat() throws IOException {
    int warmUpCount = 10;
    Object[] options =
        Stream.concat(Stream.of(MemoryFootprint.OPTIONS), Stream.of("--max-restarts", 1000))
            .toArray();
    try (var job = ElasticJobDriver.start(3, directory, options)) {
      // Rank 1 takes over the agreement each time that rank 0 is killed.
      for (int index = 0; index <= warmUpCount + 100; index++) {
        List<AttemptEntry> entries = job.awaitAttempt(index);
        if (index == warmUpCount || index == warmUpCount + 100) {
          long count = countMeasurements(job);
          Files.createFile(directory.resolve("measure-" + entries.get(1).pid()));
          job.waitUntil(() -> countMeasurements(job) > count);
        }
        killProcess(entries.get(index % 2 * 2).pid());
      }
      job.stopJob().out().lines().filter(line -> line.startsWith("measured")).forEach(IO::println);
    }
  }

  private static long countMeasurements(ElasticJobDriver job) {
    return job.command().readOutput().lines().filter(line -> line.startsWith("measured")).count();
  }

  @Tag("soak")
  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void pausedRankIsAwaitedDuringARecovery(int pausedRank) throws Exception {
    try (var job = ElasticJobDriver.start(4, directory)) {
      List<AttemptEntry> entries = job.awaitAttempt(0);
      Command.sendSignal("STOP", entries.get(pausedRank).pid());
      killProcess(entries.get(pausedRank == 0 ? 1 : 0).pid());
      Thread.sleep(25_000);
      assertThat(job.listEntries(1)).isEmpty();
      Command.sendSignal("CONT", entries.get(pausedRank).pid());

      assertThat(job.awaitAttempt(1)).hasSize(3);
      job.stopJob();
    }
  }

  @Tag("soak")
  @Test
  void sigtermToOneRankIsALossAndToTheLauncherEndsTheJob() {
    try (var job =
        ElasticJobDriver.start(3, directory, "--max-restarts", 5, "--grace-period", 1000)) {
      Command.sendSignal("TERM", job.awaitAttempt(0).get(1).pid());
      assertThat(job.awaitAttempt(1).getFirst().previousRanks()).containsExactly(0, -1, 2);

      Command.sendSignal("TERM", job.command().process().pid());
      CommandResult result = job.command().awaitExit();
      assertThat(result.exitCode()).isEqualTo(143);
      assertThat(result.err().lines()).hasSize(2);
    }
  }

  @Tag("soak")
  @Test
  void jobStartsAgainIfEveryRankIsLost() throws IOException {
    try (var job = ElasticJobDriver.start(2, directory, "--max-restarts", 5)) {
      List<AttemptEntry> entries = job.awaitAttempt(0);
      killProcess(entries.get(0).pid());
      job.waitUntil(() -> job.command().readError().contains("Restarting rank 0"));
      killProcess(entries.get(1).pid());
      job.waitUntil(() -> job.listEntries(0).size() == 4);
      Files.createFile(directory.resolve("stop"));

      assertThat(job.command().awaitExit().assertSuccess().err())
          .contains("Restarting the job (2 of 5)");
    }
  }

  @Tag("integration")
  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void exampleEndsWithTheLossOfAnUndisturbedRun(int maxRestarts) {
    CommandResult result =
        Command.tutti("run", "-n", 4, "--max-restarts", maxRestarts)
            .addArguments("examples/ElasticTraining.java", 100, 200)
            .run()
            .assertSuccess();
    assertThat(result.out())
        .startsWith("In attempt 2 on " + (2 + maxRestarts) + " ranks")
        .contains("exactly as in an undisturbed run");
  }
}
