package dev.tutti.cli;

import static dev.tutti.dsl.Collective.ALLREDUCE;
import static dev.tutti.dsl.Collective.REDUCE_SCATTER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.cli.measure.CollectiveArguments;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

/** {@code tutti bench} and {@code tutti tune} take collectives in the same way. */
class CollectiveArgumentsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "allreduce reduce_scatter",
        "AllReduce,reduce_scatter -b 8,1K",
        "-c allreduce,reduce_scatter",
        "--collectives allreduce -c REDUCE_SCATTER",
        "allreduce -n 2 -c reduce_scatter,allreduce"
      })
  void bothCommandsSelectTheSameCollectives(String arguments) {
    for (String name : List.of("bench", "tune")) {
      String[] args = (name + " " + arguments).split(" ");
      CommandLine command =
          Tutti.createCommandLine(args).parseArgs(args).asCommandLineList().getLast();
      var collectives = (CollectiveArguments) command.getMixins().get("collectiveArguments");
      assertThat(collectives.getCollectives(List.of()))
          .as(name)
          .containsExactly(ALLREDUCE, REDUCE_SCATTER);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "broadcast, unknown collective 'broadcast'; the collectives are",
    "-c broadcast, unknown collective 'broadcast'; the collectives are",
    "bcast halo, not halo",
    "-c route, not route"
  })
  void bothCommandsGiveTheSameError(String arguments, String expectedMessage) {
    assertThat(getError("bench " + arguments))
        .contains(expectedMessage)
        .isEqualTo(getError("tune " + arguments));
  }

  private static String getError(String line) {
    String[] args = line.split(" ");
    var error = new StringWriter();
    assertThat(Tutti.createCommandLine(args).setErr(new PrintWriter(error, true)).execute(args))
        .isEqualTo(2);
    return error.toString();
  }
}
