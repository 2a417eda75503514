package dev.tutti.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Without its limit, each of these commands would exhaust the heap or exceed the test's timeout.
 */
class CommandLimitsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          simulate alltoall -n 1000000                            | the limit is 4,096 ranks
          simulate allgatherv -n 65536                            | the limit is 4,096 ranks
          simulate allgather=ring -n 1000000                      | the limit is 16,000,000
          simulate allreduce=ring -n 1000000 --bytes 1G           | the limit is 16,000,000
          simulate bcast=binomial:segment=1024 -n 4 --bytes 900G  | the limit is 16,000,000
          simulate scan=recursive_doubling -n 1000000             | takes over
          simulate bcast -n 2000000                               | from 1 to 1048576
          show alltoall -n 1000000                                | the limit is 4,096 ranks
          show bcast=binomial:segment=1024 -n 4 --bytes 900G      | the limit is 16,000,000
          verify alltoall=bruck --ranks 65536                     | the limit is 4,096 ranks
          verify bcast=binomial:segment=1024 -n 4 --bytes 900G    | the limit is 16,000,000
          verify bcast --ranks 1..65536                           | the limit is 4,194,304
          tune bcast --simulate -n 4 --bytes 900G                 | the limit of --bytes is 1 GiB
          tune bcast --simulate -n 1000000                        | from 2 to 1024
          bench -n 1000000                                        | from 1 to 256
          run -n 1000000 Main                                     | from 1 to 256
          """)
  void oversizedInputIsRejectedWithItsLimit(String commandLine, String expectedMessage) {
    String[] args = commandLine.split(" ", -1);
    var output = new StringWriter();
    var writer = new PrintWriter(output, true);
    int exitCode = Tutti.createCommandLine(args).setOut(writer).setErr(writer).execute(args);
    assertThat(output.toString()).contains(expectedMessage);
    assertThat(exitCode).isNotZero();
  }
}
