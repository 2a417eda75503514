package dev.tutti.cli;

import dev.tutti.algorithms.Catalogue;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Parameter;
import dev.tutti.dsl.Trait;
import dev.tutti.select.AlgorithmSelector;
import dev.tutti.select.SelectionTable;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "algorithms",
    description = "Lists the algorithms. With -n, explains which one a call selects.",
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {
      "  tutti algorithms allreduce",
      "  tutti algorithms allreduce -n 64 --bytes 1M",
      "  tutti algorithms --table mpich > my.table"
    })
final class AlgorithmsCommand implements Callable<Integer> {
  @Parameters(arity = "0..1", paramLabel = "COLLECTIVE|SPEC", description = "Default: all.")
  @Nullable String argument;

  @Option(names = "--plain", description = "Prints only collective=algorithm lines.")
  boolean plain;

  @Option(
      names = "--table",
      paramLabel = "FILE",
      description =
          "A selection table: a file, default, simgrid or mpich. Without -n, validates and prints it.")
  @Nullable String tableName;

  @Mixin CallOptions callOptions = new CallOptions();

  @Spec
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  CommandSpec commandSpec;

  @Override
  public Integer call() throws IOException {
    PrintWriter out = commandSpec.commandLine().getOut();
    List<Algorithm> algorithms =
        argument == null ? Catalogue.all() : AlgorithmResolver.resolve(argument);
    if (callOptions.rankCount != null) {
      var selector =
          AlgorithmSelector.of(
              tableName == null ? SelectionTable.getDefault() : SelectionTable.load(tableName),
              List.of());
      var collectives = algorithms.stream().map(Algorithm::collective).filter(Collective::dense);
      for (Collective collective : collectives.distinct().toList()) {
        var selection =
            selector.select(callOptions.createCall(collective), callOptions.createPlacement());
        out.println(plain ? selection.spec() : selection);
      }
    } else if (tableName != null) {
      out.print(SelectionTable.load(tableName).text());
    } else if (plain) {
      algorithms.forEach(algorithm -> out.println(algorithm.collective() + "=" + algorithm.name()));
    } else {
      out.println(
          "Costs are the busiest rank's, for P ranks and n bytes in the vector or a block.");
      algorithms.forEach(algorithm -> printAlgorithm(algorithm, out));
    }
    out.flush();
    return 0;
  }

  private static void printAlgorithm(Algorithm algorithm, PrintWriter out) {
    Algorithm.About about = algorithm.about();
    out.printf("%n%s=%s%n  %s%n", algorithm.collective(), algorithm.name(), about.summary());
    printRow(out, "source", about.source());
    printRow(out, "rounds", about.rounds());
    printRow(out, "bytes", about.bytes());
    for (Parameter parameter : algorithm.parameters()) {
      printRow(
          out,
          "parameter",
          "%s=%d (from %d): %s"
              .formatted(
                  parameter.name(), parameter.value(), parameter.minimum(), parameter.meaning()));
    }
    algorithm.restrictions().forEach(restriction -> printRow(out, "needs", restriction.need()));
    if (algorithm.collective().reduces()) {
      printRow(
          out,
          "floats",
          algorithm.has(Trait.CANONICAL_TREE) ? "in the canonical tree" : "only if forced");
    }
  }

  private static void printRow(PrintWriter out, String label, String text) {
    out.printf("  %-10s %s%n", label, text);
  }
}
