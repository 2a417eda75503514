package dev.tutti.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.bench.programs.ProgramKind;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("integration")
class ProgramsCommandTest {
  /** The command fails if a result in Java or in C differs from the expected one. */
  @Test
  void everyProgramIsVerifiedAndReported() {
    String table =
        Checkout.runCommand(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                "-Dbench.checkout=" + Path.of("").toAbsolutePath().getParent(),
                BenchMain.class.getName(),
                "programs",
                "--peers=mpich",
                "--iterations=11"));
    for (ProgramKind kind : ProgramKind.values()) {
      assertThat(table).containsPattern(kind + " S .*Cold wall time.* mpich .*\\d×");
    }
  }
}
