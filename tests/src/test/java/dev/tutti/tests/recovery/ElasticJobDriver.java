package dev.tutti.tests.recovery;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Attempt;
import dev.tutti.tests.Command;
import dev.tutti.tests.Command.CommandResult;
import dev.tutti.tests.Command.RunningCommand;
import dev.tutti.tests.Jobs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Runs {@link ElasticProgram} under {@code tutti run}, and follows its output. */
record ElasticJobDriver(RunningCommand command, Path directory) implements AutoCloseable {
  /** One rank's entry into the body. */
  record AttemptEntry(int index, int rank, long pid, List<Integer> previousRanks) {}

  static ElasticJobDriver start(int rankCount, Path directory, Object... options) {
    return new ElasticJobDriver(
        Jobs.createRunCommand(rankCount, ElasticProgram.class, options)
            .addArguments(directory)
            .start(),
        directory);
  }

  static List<AttemptEntry> parseEntries(String output) {
    return parseLines(output, "attempt")
        .map(fields ->
            new AttemptEntry(
                Integer.parseInt(fields[1]),
                Integer.parseInt(fields[2]),
                Long.parseLong(fields[3]),
                Stream.of(fields[4].split(",")).map(Integer::valueOf).toList()))
        .sorted(Comparator.comparingInt(AttemptEntry::index).thenComparingInt(AttemptEntry::rank))
        .toList();
  }

  /** {@code keyword} is {@code started} or {@code finished}. */
  static List<Long> parsePids(String output, String keyword) {
    return parseLines(output, keyword).map(fields -> Long.valueOf(fields[1])).toList();
  }

  private static Stream<String[]> parseLines(String output, String keyword) {
    return output
        .substring(0, output.lastIndexOf('\n') + 1)
        .lines()
        .map(line -> line.split(" ", -1))
        .filter(fields -> fields[0].equals(keyword));
  }

  /** All ranks of an attempt agree on it, and each process's previous rank is true. */
  static void assertConsistentAttempts(String output) {
    var lastEntryByPid = new HashMap<Long, AttemptEntry>();
    for (AttemptEntry entry : parseEntries(output)) {
      AttemptEntry last = lastEntryByPid.put(entry.pid, entry);
      int expectedRank =
          last != null ? last.rank : entry.index == 0 ? entry.rank : Attempt.NEW_PROCESS;
      assertThat(entry.previousRanks.get(entry.rank)).as(output).isEqualTo(expectedRank);
      assertThat(last == null || last.index == entry.index - 1).as(output).isTrue();
    }
    for (List<AttemptEntry> entries :
        parseEntries(output).stream().collect(groupingBy(AttemptEntry::index)).values()) {
      assertThat(entries).extracting(AttemptEntry::rank).as(output).doesNotHaveDuplicates();
      assertThat(entries)
          .extracting(AttemptEntry::previousRanks)
          .as(output)
          .containsOnly(entries.getFirst().previousRanks);
    }
  }

  /** Waits until all ranks have entered the attempt, and returns their entries in rank order. */
  List<AttemptEntry> awaitAttempt(int index) {
    waitUntil(() -> {
      List<AttemptEntry> entries = listEntries(index);
      return !entries.isEmpty() && entries.size() == entries.getFirst().previousRanks.size();
    });
    return listEntries(index);
  }

  List<AttemptEntry> listEntries(int index) {
    return parseEntries(command.readOutput()).stream().filter(e -> e.index == index).toList();
  }

  void waitUntil(BooleanSupplier condition) {
    Command.waitUntil(
        command.timeout(), () -> condition.getAsBoolean() || !command.process().isAlive());
    assertThat(condition.getAsBoolean())
        .as("the condition, after:%n%s%n%s", command.readOutput(), command.readError())
        .isTrue();
  }

  static void killProcess(long pid) {
    ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly);
  }

  /** Lets the job finish, which it must do with exit code 0. */
  CommandResult stopJob() throws IOException {
    Files.createFile(directory.resolve("stop"));
    CommandResult result = command.awaitExit().assertSuccess();
    assertConsistentAttempts(result.out());
    return result;
  }

  @Override
  public void close() {
    command.close();
  }
}
