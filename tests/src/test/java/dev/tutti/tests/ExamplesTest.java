package dev.tutti.tests;

import static dev.tutti.tests.Command.REPOSITORY_ROOT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the examples, and checks that every Java block in the manual is taken from one. */
@Tag("slow")
class ExamplesTest {
  private static final Pattern JAVA_BLOCK = Pattern.compile("(?ms)^ *```java\\R(.*?)^ *```");

  /** Each example checks its own result. These must also print the given text. */
  private static final Map<String, String> EXPECTED_OUTPUTS =
      Map.of(
          "Mean.java", "1.5",
          "Fft.java", "and its inverse are correct",
          "Heat.java", "exactly as in a serial run",
          "Training.java", "as in a serial run",
          "Tour.java", "Every result was correct on 4 ranks.");

  static List<Path> programs() throws IOException {
    return listFiles("examples", 1, ".java");
  }

  @ParameterizedTest
  @MethodSource("programs")
  void runsOnFourProcessesWithoutErrorOutput(Path program) {
    List<String> lines = Command.tutti("run", "-n", 4, program).run().getLinesOfCleanRun();
    assertThat(String.join("\n", lines))
        .contains(EXPECTED_OUTPUTS.getOrDefault(program.getFileName().toString(), ""));
  }

  @Test
  void everyJavaBlockOfTheManualIsInAnExample() throws IOException {
    var sources = new ArrayList<String>();
    for (Path example : listFiles("examples", Integer.MAX_VALUE, ".java")) {
      sources.add(stripIndentation(Files.readString(example)));
    }
    var pages = new ArrayList<>(listFiles("docs", Integer.MAX_VALUE, ".md"));
    pages.addAll(listFiles("", 1, ".md"));
    var blocks = new ArrayList<Map.Entry<Path, String>>();
    for (Path page : pages) {
      JAVA_BLOCK
          .matcher(Files.readString(page))
          .results()
          .forEach(block -> blocks.add(Map.entry(page, stripIndentation(block.group(1)))));
    }
    assertThat(blocks)
        .isNotEmpty()
        .filteredOn(
            block -> sources.stream().noneMatch(source -> source.contains(block.getValue())))
        .as("blocks that are in no example")
        .isEmpty();
  }

  private static String stripIndentation(String code) {
    return code.lines().map(String::strip).collect(joining("\n"));
  }

  private static List<Path> listFiles(String directory, int depth, String suffix)
      throws IOException {
    try (Stream<Path> files = Files.walk(REPOSITORY_ROOT.resolve(directory), depth)) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }
}
