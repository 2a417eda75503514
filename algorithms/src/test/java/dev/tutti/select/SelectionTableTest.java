package dev.tutti.select;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Placement;
import dev.tutti.verify.Scenario;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SelectionTableTest {
  private static final String NORMALIZED_TEXT =
      "tutti-table 1\nbcast=kary:radix=3 if bytes <= 2 KiB and not udp\nbcast=chain\n";

  @TempDir Path directory;

  private static String selectBroadcast(SelectionTable table, long bytes) {
    var call = Scenario.shape(Collective.BCAST, bytes);
    return AlgorithmSelector.of(table, List.of())
        .select(call, Placement.oneHost(4))
        .algorithm()
        .name();
  }

  /** A built-in table is parsed lazily by line prefix, which must find every rule. */
  @ParameterizedTest
  @ValueSource(strings = {"default", "simgrid", "mpich"})
  void aCopyOfABuiltInTableIsValidAndTheSame(String name) {
    SelectionTable table = SelectionTable.load(name);
    SelectionTable copy = SelectionTable.parse("copy", table.text());
    for (Collective collective : Collective.values()) {
      assertThat(table.getRules(collective))
          .map(rule -> rule.line + rule.text)
          .isEqualTo(
              copy.getRules(collective).stream().map(rule -> rule.line + rule.text).toList());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        NORMALIZED_TEXT,
        "\ufefftutti-table 1\r\nbcast=kary:radix=3 if bytes <= 2 KiB and not udp\r\nbcast=chain",
        "# mine\r\rTutti-Table  1\r\tBCAST = Kary : Radix = 3 IF Bytes<=2kib AND\u00a0NOT udp # short\rbcast=chain \r"
      })
  void ignoresCaseWhitespaceAndLineEndings(String text) throws IOException {
    SelectionTable table =
        SelectionTable.load(Files.writeString(directory.resolve("t"), text).toString());
    assertThat(selectBroadcast(table, 2048)).isEqualTo("kary");
    assertThat(selectBroadcast(table, 2049)).isEqualTo("chain");
    assertThat(table.digest()).isEqualTo(SelectionTable.parse("clean", NORMALIZED_TEXT).digest());
  }

  /** The file is the output of {@code tutti tune} in the first release. Never regenerate it. */
  @Test
  void loadsFormat1TableWrittenByFirstRelease() throws URISyntaxException {
    Path file = Path.of(SelectionTableTest.class.getResource("format-1.table").toURI());
    SelectionTable table = SelectionTable.load(file.toString());

    assertThat(table.getRules(Collective.ALLREDUCE))
        .map(rule -> rule.algorithm.spec())
        .containsExactly(
            "allreduce=circulant", "allreduce=one_round", "allreduce=direct:segment=0");
    assertThat(selectBroadcast(table, 128)).isEqualTo("knomial");
    assertThat(selectBroadcast(table, 32 << 10)).isEqualTo("binomial");
    assertThat(selectBroadcast(table, (32 << 10) + 1)).isEqualTo("chain");
  }

  @Test
  void anyChangeOfMeaningChangesTheDigest() {
    var texts =
        List.of(
            NORMALIZED_TEXT,
            NORMALIZED_TEXT.replace("<=", "<"),
            NORMALIZED_TEXT.replace("=3", "=4"),
            NORMALIZED_TEXT + "forcing");
    assertThat(texts.stream().map(text -> SelectionTable.parse("t", text).digest()))
        .doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          broadcast=chain                      | the collectives are
          bcast=fastest                        | its algorithms are linear
          bcast=kary:arity=3                   | its parameters are radix
          bcast chain                          | expected a rule
          bcast=chain if                       | a condition is missing
          bcast=chain if udp and               | a condition is missing
          bcast=chain if size < 5              | a rule can ask about [ranks
          bcast=chain if udp or crowded        | 'udp or crowded' is not a condition
          bcast=chain if not ranks < 5         | is not a condition
          bcast=chain if ranks != 5            | '!=' is not one of
          bcast=chain if ranks < 5 K           | '5 k' is not a number of ranks
          bcast=chain if bytes < 1.5 MiB       | is not a size
          bcast=chain if bytes < 12,288        | is not a size
          bcast=chain if bytes < 12 288        | is not a size
          bcast=chain if bytes < 4 KB          | is not a size
          bcast=chain if bytes < 99999999 GiB  | is not a size
          alltoallv=linear if bytes < 5        | cannot ask about 'bytes'
          gather=linear if floats              | cannot ask about 'floats'
          """)
  void rejectsInvalidRuleWithLineNumber(String rule, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SelectionTable.parse("t", "tutti-table 1\n\n" + rule))
        .withMessageStartingWith("t, line 3: ")
        .withMessageContaining(cause);
  }

  @Test
  void rejectsFileThatIsNotAVersion1Table() throws IOException {
    assertRejected(
        Files.writeString(directory.resolve("new"), "tutti-table 2\n"), "not 'tutti-table 2'");
    assertRejected(
        Files.writeString(directory.resolve("bare"), "bcast=chain\n"),
        "starts with 'tutti-table 1'");
    assertRejected(Files.writeString(directory.resolve("wide"), NORMALIZED_TEXT, UTF_16), "UTF-8");
    assertRejected(Files.writeString(directory.resolve("empty"), "# nothing\n"), "is empty");
    assertRejected(
        Files.writeString(directory.resolve("huge"), NORMALIZED_TEXT.repeat(20_000)), "over 1 MiB");
    assertRejected(directory.resolve("missing"), "default, simgrid and mpich");
  }

  private static void assertRejected(Path file, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SelectionTable.load(file.toString()))
        .withMessageContainingAll(file.toString(), cause);
  }
}
