package dev.tutti.tests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables and measurements, with real processes. */
@Tag("slow")
class TuneTest {
  @TempDir Path directory;
  private Path program;

  @BeforeEach
  void writeProgramThatPrintsItsAlgorithm() throws IOException {
    program =
        Files.writeString(
            directory.resolve("Ask.java"),
            """
            import dev.tutti.*;
            import dev.tutti.data.*;
            void main() {
              Job.run(world -> {
                long[] sum = {world.rank() + 1};
                world.allReduce(Span.of(sum), Op.SUM).join();
                if (world.rank() == 0) IO.println(sum[0] + " " + world.explain().allReduce(Span.of(sum), Op.SUM));
              });
            }
            """);
  }

  @Test
  void jobSelectsFromTheMeasuredTable() {
    Path table = directory.resolve("host.table");
    Command.tutti("tune", "allreduce", "-n", 2, "--bytes", 8, "--seconds", 0.005, "-o", table)
        .run()
        .assertSuccess();
    assertThat(table).content().containsPattern("8 B: \\S+ \\d+\\.\\d\\d; ");
    assertThat(Command.tutti("run", "-n", 2, "--table", table, program).run().assertSuccess().out())
        .startsWith("3 allreduce=")
        .contains("host.table, line");
  }

  @Test
  void ranksWithDifferentTablesAreRejectedAtStartUp() throws IOException {
    Files.writeString(directory.resolve("0.table"), "tutti-table 1\nbcast=linear");
    Files.writeString(directory.resolve("1.table"), "tutti-table 1\nbcast=chain");
    String flag = "-Dtutti.table=" + directory.resolve("%r.table");
    assertThat(Command.tutti("run", "-n", 2, "-J", flag, program).run().getErrorOfFailedRun())
        .contains("table", "rank 1");
  }

  @Test
  @Tag("soak")
  void simulateMeasuresItsParametersAndItsError() {
    assertThat(
            Command.tutti("simulate", "allreduce=ring", "-n", 2, "--measure", "--compare")
                .run()
                .assertSuccess()
                .out())
        .containsPattern("measured; the prediction is off by [+-]\\d+%")
        .containsPattern("with --loggp L=[\\d.]+,o=[\\d.]*[1-9]");
  }
}
