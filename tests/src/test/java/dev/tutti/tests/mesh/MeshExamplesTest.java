package dev.tutti.tests.mesh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.tests.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests the examples' file input and output. Each example checks its result against a serial run.
 */
class MeshExamplesTest {
  @TempDir Path directory;

  @Test
  void heatWritesImage() throws IOException {
    Path file = directory.resolve("plate.png");
    assertThat(runExample(3, "Heat", file).getLinesOfCleanRun().getFirst())
        .contains("exactly as in a serial run");
    var image = ImageIO.read(file.toFile());
    assertThat(image.getRGB(0, image.getHeight() - 1) & 0xFFFFFF).as("a cold corner").isZero();
    assertThat(image.getRGB(image.getWidth() * 3 / 8, image.getHeight() / 8) & 0xFFFF00)
        .as("the hot square")
        .isEqualTo(0xFFFF00);
  }

  /**
   * A path of 50 vertices, as a graph and as a lower triangular matrix with a BOM and CRLF line
   * ends.
   */
  @Test
  void graphAndMatrixInputsConvergeIdenticallyAcrossRankCounts() throws IOException {
    String inner =
        IntStream.range(2, 50)
            .mapToObj(v -> (v - 1) + " " + (v + 1) + "\n")
            .collect(Collectors.joining());
    String entries =
        IntStream.rangeClosed(2, 50)
            .mapToObj(v -> "%d %d -1\r\n%d %d %d\r\n".formatted(v, v - 1, v, v, v == 50 ? 2 : 3))
            .collect(Collectors.joining());
    Path graph = Files.writeString(directory.resolve("path.graph"), "50 49\n2\n" + inner + "49\n");
    Path matrix =
        Files.writeString(
            directory.resolve("path.mtx"),
            "\uFEFF%%MatrixMarket matrix coordinate real symmetric\r\n\r\n50 50 99\r\n1 1 2\r\n"
                + entries);
    var lines = runExample(2, "ConjugateGradients", graph).getLinesOfCleanRun();
    assertThat(lines.getFirst()).matches("50 unknowns took \\d+ iterations.* \\d\\.\\de-1\\d\\.");
    assertThat(runExample(3, "ConjugateGradients", matrix).getLinesOfCleanRun()).isEqualTo(lines);
  }

  private static Command.CommandResult runExample(int rankCount, String example, Path file) {
    return Command.tutti(
            "run",
            "-n",
            rankCount,
            Command.REPOSITORY_ROOT.resolve("examples/" + example + ".java"),
            file)
        .run();
  }
}
