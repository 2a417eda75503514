package dev.tutti.cli.measure;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Parameters;

/** The collectives of {@code tutti bench} and {@code tutti tune}: arguments, or the option. */
public final class CollectiveArguments extends CollectiveOption {
  @Parameters(
      split = ",",
      paramLabel = "COLLECTIVE",
      description = "Measures only these collectives, as -c does.")
  private List<String> arguments = new ArrayList<>();

  @Override
  Stream<String> streamNames() {
    return Stream.concat(arguments.stream(), super.streamNames());
  }
}
