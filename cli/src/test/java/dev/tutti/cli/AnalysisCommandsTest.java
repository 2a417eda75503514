package dev.tutti.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands that start no ranks. */
class AnalysisCommandsTest {
  @TempDir Path directory;

  private static String runCommand(int expectedExitCode, String line) {
    String[] args = line.split(" ");
    var output = new StringWriter();
    var writer = new PrintWriter(output, true);
    int exitCode = Tutti.createCommandLine(args).setOut(writer).setErr(writer).execute(args);
    assertThat(exitCode).as("%s", output).isEqualTo(expectedExitCode);
    return output.toString();
  }

  @AfterEach
  void clearCacheProperty() {
    System.clearProperty("dev.tutti.cache");
  }

  @Test
  void algorithmsListsTheCatalogue() {
    assertThat(runCommand(0, "algorithms --plain").lines())
        .hasSizeGreaterThan(60)
        .allMatch(line -> line.matches("\\w+=\\w+"));
    assertThat(runCommand(0, "algorithms allreduce=ring"))
        .contains("needs      a commutative op", "only if forced");
  }

  @Test
  void algorithmsPrintsTheSelectedAlgorithmAndItsRule() {
    assertThat(runCommand(0, "algorithms bcast -n 9 --bytes 1M --table mpich"))
        .matches("bcast=scatter_ring\n  table mpich, line \\d+: bcast=scatter_ring\n");
  }

  @Test
  void simulatesWithTheGivenParameters() {
    assertThat(
            runCommand(
                0, "simulate bcast=binomial -n 8 --bytes 1K --loggp L=1000,o=0,g=0,G=1,O=0 --path"))
        .contains(
            "6.072 us  bcast=binomial:segment=0 on 8 ranks, 1024 B, root 0: 7 messages, 7,168 B sent")
        .containsPattern("6.072 us +rank \\d step 0 \\(receive of 1024 B");
  }

  @Test
  void tableFromSimulatedTuningDrivesSelection() {
    Path table = directory.resolve("slow-link.table");
    runCommand(0, "tune allreduce -n 8 --bytes 8,1M --simulate --loggp L=5000,G=1 -o " + table);
    String query = "algorithms allreduce -n 8 --plain --table " + table;
    assertThat(runCommand(0, query + " --bytes 8")).isEqualTo("allreduce=one_round\n");
    assertThat(runCommand(0, query + " --bytes 1M")).containsPattern("=(direct|halving_doubling)");
  }

  @Test
  void verifiesASpec() {
    assertThat(runCommand(0, "verify allreduce=recexch:radix=3 --ranks 8..9,16"))
        .isEqualTo("proved allreduce=recexch:radix=3: 28 calls\n");
  }

  @Test
  void verifyReportsFailuresInASourceFile() throws IOException {
    System.setProperty("dev.tutti.cache", directory.resolve("cache").toString());
    Path file =
        Files.writeString(
            directory.resolve("Mine.java"),
            """
            import dev.tutti.dsl.*;
            static final Algorithm RIGHT = Algorithm.of(Collective.BCAST, "right", me -> {
              if (me.isRoot()) me.multicast(me.output(), me.others());
              else me.root().receive(me.output());
            });
            static final Algorithm STUCK = Algorithm.of(Collective.BARRIER, "stuck", me -> {
              for (Peer peer : me.others()) { Task heard = peer.awaitSignal(); peer.signal().after(heard); }
            });
            static final Algorithm THROWS = Algorithm.of(Collective.BARRIER, "throws", me -> me.others().get(7));
            void main() {}
            """);
    assertThat(runCommand(0, "verify " + file + ":right --ranks 1..4"))
        .startsWith("proved bcast=right");
    assertThat(runCommand(1, "verify " + file + " --ranks 2"))
        .contains(
            "proved bcast=right",
            "FAILED barrier=stuck on 2 ranks",
            "deadlocks:",
            "which waits for rank 1 step 0")
        .contains("FAILED barrier=throws", "IndexOutOfBoundsException", "(Mine.java:9)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          verify allreduce=rnig                   | its algorithms are one_round
          verify allreduce=recexch:k=2            | its parameters are radix
          verify bcast --ranks 5..1               | is not a rank count
          verify Missing.java                     | Missing.java
          simulate bcast=chain -n 4 --root 4      | root 4 is not one of 4 ranks
          simulate bcast=chain -n 4 --loggp l=1   | with a key from [L, o, g
          simulate scan -n 2 --in-place --compare | cannot time
          tune -o no/such/directory/t             | cannot write
          tune -n 1                               | from 2 to
          algorithms broadcast                    | the collectives are
          algorithms bcast -n 0                   | give the number of ranks
          algorithms bcast -n 2 --bytes 1.5M      | is not a size
          algorithms --table nowhere              | cannot read the table nowhere
          """)
  void invalidInputIsRejectedWithItsCause(String line, String expectedMessage) {
    assertThat(runCommand(2, line)).startsWith("tutti: ").contains(expectedMessage);
  }
}
