package dev.tutti.bench;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The commands of {@code bench/run}. */
@Command(
    name = "bench/run",
    subcommands = {
      BatchCommand.class,
      CompareCommand.class,
      MeshCommand.class,
      ProgramsCommand.class,
      PublishCommand.class,
      RecoveryCommand.class,
      ViewsCommand.class
    },
    footer = "  jmh      Runs the JMH benchmarks, with JMH's own options.")
final class BenchMain {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  private BenchMain() {}

  static void main(String[] args) {
    System.exit(
        new CommandLine(new BenchMain()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }
}
