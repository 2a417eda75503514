package dev.tutti.cli;

import dev.tutti.cli.launcher.CheckedStandardOutput;
import dev.tutti.cli.launcher.OutputFailure;
import dev.tutti.launch.check.LaunchException;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code tutti} command. */
@Command(
    name = "tutti",
    description = "Nonblocking collectives for the JVM.",
    versionProvider = Tutti.ManifestVersionProvider.class,
    footerHeading = "%nExamples:%n",
    footer = {
      "  tutti run -n 4 examples/Heat.java",
      "  srun -n 64 tutti exec examples/Heat.java",
      "  tutti show allreduce=recexch:radix=4 -n 16 -o allreduce.html",
      "  source <(tutti completion)"
    })
public final class Tutti {
  /** Strings instead of class literals, so that only the requested subcommand is loaded. */
  private static final List<String> SUBCOMMAND_CLASS_NAMES =
      List.of(
          "dev.tutti.cli.RunCommand",
          "dev.tutti.cli.ExecCommand",
          "dev.tutti.cli.AlgorithmsCommand",
          "dev.tutti.cli.VerifyCommand",
          "dev.tutti.cli.ShowCommand",
          "dev.tutti.cli.SimulateCommand",
          "dev.tutti.cli.BenchCommand",
          "dev.tutti.cli.TuneCommand",
          "dev.tutti.cli.PrepareCommand",
          "dev.tutti.cli.CompletionCommand");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Shows the version.")
  boolean version;

  private Tutti() {}

  public static void main(String[] args) {
    var output = new CheckedStandardOutput();
    System.setOut(new PrintStream(output, true, System.out.charset()));
    int exitCode = executeCommand(args);
    OutputFailure failure = output.getFailure().orElse(null);
    if (failure != null) {
      failure.getMessage().ifPresent(message -> System.err.println("tutti: " + message));
    }
    System.exit(exitCode == 0 && failure != null ? failure.getExitCode() : exitCode);
  }

  private static int executeCommand(String[] args) {
    CommandLine command = createCommandLine(args);
    try {
      return command.execute(args);
    } catch (OutOfMemoryError _) {
      System.err.printf(
          "tutti: out of memory: the heap limit is %,d MiB. Use fewer ranks or bytes, or set JDK_JAVA_OPTIONS=-Xmx<size>%n",
          Runtime.getRuntime().maxMemory() >> 20);
      return ExitCode.USAGE;
    } finally {
      command.getOut().flush();
    }
  }

  /** Returns a parser with the subcommand that {@code args} names, or with all if it names none. */
  public static CommandLine createCommandLine(String... args) {
    var tutti = new CommandLine(new Tutti());
    String classNameSuffix = args.length == 0 ? "" : "." + args[0] + "command";
    for (String className : SUBCOMMAND_CLASS_NAMES) {
      if (className.toLowerCase(Locale.ROOT).endsWith(classNameSuffix)) {
        addSubcommand(tutti, className);
      }
    }
    if (tutti.getSubcommands().isEmpty()) {
      SUBCOMMAND_CLASS_NAMES.forEach(className -> addSubcommand(tutti, className));
    }
    return tutti
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(Tutti::handleUsageError)
        .setExecutionExceptionHandler(Tutti::handleExecutionError);
  }

  private static void addSubcommand(CommandLine tutti, String className) {
    try {
      tutti.addSubcommand(Class.forName(className));
    } catch (ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }

  /** Omits the usage text, which would scroll the error off the screen. */
  private static int handleUsageError(ParameterException error, String[] args) {
    CommandLine command = error.getCommandLine();
    command.getErr().println("tutti: " + error.getMessage());
    UnmatchedArgumentException.printSuggestions(error, command.getErr());
    command.getErr().println("Try: " + command.getCommandSpec().qualifiedName() + " --help");
    return ExitCode.USAGE;
  }

  /** Prints one message for invalid input. Only an internal error gets a stack trace. */
  private static int handleExecutionError(
      Exception exception, CommandLine command, ParseResult parseResult) throws Exception {
    Exception cause =
        exception instanceof UncheckedIOException && exception.getCause() instanceof IOException io
            ? io
            : exception;
    String message =
        switch (cause) {
          case FileSystemException e -> e.getMessage() + ": " + e.getClass().getSimpleName();
          case IllegalArgumentException _, LaunchException _, IOException _ -> cause.getMessage();
          default -> throw exception;
        };
    command.getErr().println("tutti: " + message);
    return ExitCode.USAGE;
  }

  static final class ManifestVersionProvider implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"tutti " + Tutti.class.getPackage().getImplementationVersion()};
    }
  }
}
