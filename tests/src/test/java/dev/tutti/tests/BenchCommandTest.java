package dev.tutti.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.cli.measure.BenchmarkJob;
import dev.tutti.cli.measure.workload.BenchmarkCase;
import dev.tutti.cli.measure.workload.BenchmarkCase.BufferKind;
import dev.tutti.cli.measure.workload.BenchmarkCase.CallPattern;
import dev.tutti.cli.measure.workload.ReductionCase;
import dev.tutti.dsl.Collective;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class BenchCommandTest {
  @Test
  void printsATableAndWritesCsv(@TempDir Path directory) throws IOException {
    Path csv = directory.resolve("times.csv");
    List<String> lines =
        Command.tutti("bench", "-c", "Gather,barrier", "-b", "8,1KiB", "-m", "plans")
            .addArguments("--seconds", 0.001, "--csv", csv)
            .run()
            .getLinesOfCleanRun();
    assertThat(
            lines.stream()
                .map(line -> line.replaceAll("\\d+\\.\\d+", "T").replaceAll(" +", " ").strip()))
        .containsExactly(
            "# gather, 2 ranks, ipc: microseconds a call",
            "size plans/arrays plans/allocated",
            "8 B T T",
            "1 KiB T T",
            "",
            "# barrier, 2 ranks, ipc: microseconds a call",
            "size plans/arrays plans/allocated",
            "0 B T T",
            "");
    assertThat(Files.readAllLines(csv))
        .hasSize(7)
        .startsWith("format,collective,bytes,mode,memory,ranks,transport,microseconds")
        .anyMatch(row -> row.matches("1,gather,1024,plans,allocated,2,ipc,\\d+\\.\\d{3}"));
  }

  @ParameterizedTest
  @CsvSource({"-b,12,multiple of 8", "-c,halo,dense", "-m,blocking,futures", "--seconds,0,above 0"})
  void invalidOptionIsRejectedWithTheValidValues(
      String option, String value, String expectedMessage) {
    assertThat(Command.tutti("bench", option, value).run().getErrorOfFailedRun())
        .contains(expectedMessage);
  }

  /** Each workload checks its own results, and ends the job if one is wrong. */
  @Tag("soak")
  @Test
  void everyWorkloadRunsOnThreeRanks() {
    var cases = new ArrayList<BenchmarkCase>();
    for (Collective collective : Collective.values()) {
      if (collective.dense()) {
        cases.add(BenchmarkCase.of(collective, 200).withMemory(BufferKind.ALLOCATED));
      }
    }
    BenchmarkCase allreduce = BenchmarkCase.of(Collective.ALLREDUCE, 64);
    List.of(
            CallPattern.IN_FLIGHT,
            CallPattern.OVERLAP,
            CallPattern.IDLE,
            CallPattern.FIRST,
            CallPattern.P99)
        .forEach(pattern -> cases.add(allreduce.withPattern(pattern)));
    cases.add(BenchmarkCase.of(Collective.ALLTOALLV, 64).withPattern(CallPattern.SKEWED));
    ReductionCase.SINGLE_INSTRUCTION.forEach(
        reduction -> cases.add(allreduce.withReduction(reduction)));
    ReductionCase.MULTI_INSTRUCTION.forEach(
        reduction -> cases.add(allreduce.withReduction(reduction)));
    try (BenchmarkJob job = BenchmarkJob.startTutti(3, "ipc")) {
      assertThat(cases)
          .allSatisfy(
              benchmarkCase -> assertThat(job.measureMicros(benchmarkCase, 0.001)).isPositive());
    }
  }
}
