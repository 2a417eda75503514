package dev.tutti.cli;

import dev.tutti.algorithms.Catalogue;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Trait;
import dev.tutti.select.ByteSize;
import dev.tutti.verify.Finding;
import dev.tutti.verify.Scenario;
import dev.tutti.verify.Sweep;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "verify",
    description = "Proves that algorithms' compiled schedules are correct.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  tutti verify",
      "  tutti verify allreduce=recexch:radix=4 --ranks 1..64,100",
      "  tutti verify MyAlgorithm.java"
    })
final class VerifyCommand implements Callable<Integer> {
  private static final Pattern RANGE_PATTERN =
      Pattern.compile(" *(\\d{1,6})(?:(?:\\.\\.|-)(\\d{1,6}))? *");
  private static final int MAX_RANK_COUNT = 1 << 16;

  /** Bounds memory use: the scenarios of all rank counts are held at once. */
  private static final int MAX_RANK_COUNT_SUM = 1 << 22;

  private static final int MAX_PRINTED_FINDINGS = 3;

  @Parameters(
      paramLabel = "SPEC|COLLECTIVE|FILE.java",
      description = "Default: the catalogue. Parameters are varied unless a SPEC sets some.")
  List<String> arguments = List.of();

  @Option(
      names = {"--ranks", "-n"},
      split = ",",
      paramLabel = "FROM..TO",
      description = "Rank counts. Default: 1..33.")
  List<String> ranges = List.of("1..33");

  @Option(names = "--bytes", paramLabel = "B", description = "Verifies calls of this size too.")
  @Nullable String bytes;

  @Spec
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  CommandSpec commandSpec;

  private int failureCount;

  @Override
  public Integer call() throws IOException {
    int[] rankCounts = ranges.stream().flatMapToInt(VerifyCommand::parseRange).distinct().toArray();
    long rankCountSum = IntStream.of(rankCounts).asLongStream().sum();
    if (rankCountSum > MAX_RANK_COUNT_SUM) {
      throw new IllegalArgumentException(
          "the counts in --ranks add up to %,d; the limit is %,d"
              .formatted(rankCountSum, MAX_RANK_COUNT_SUM));
    }
    if (arguments.isEmpty()) {
      Catalogue.all().forEach(algorithm -> verifyAlgorithm(algorithm, false, rankCounts));
    }
    for (String argument : arguments) {
      boolean fixedParameters = argument.contains(":") && !argument.contains(".java");
      AlgorithmResolver.resolve(argument)
          .forEach(algorithm -> verifyAlgorithm(algorithm, fixedParameters, rankCounts));
    }
    return failureCount == 0 ? 0 : 1;
  }

  private void verifyAlgorithm(Algorithm algorithm, boolean fixedParameters, int[] rankCounts) {
    List<Scenario> scenarios = new ArrayList<>();
    for (int rankCount : rankCounts) {
      List<Scenario> sweep =
          fixedParameters ? Sweep.ofExactly(algorithm, rankCount) : Sweep.of(algorithm, rankCount);
      scenarios.addAll(sweep);
      if (bytes != null && !sweep.isEmpty()) {
        scenarios.add(Scenario.of(algorithm, rankCount, ByteSize.parse(bytes)));
      }
    }
    Optional<String> failure =
        scenarios.isEmpty()
            ? Optional.of(algorithm + " supports none of these rank counts")
            : scenarios.parallelStream()
                .flatMap(scenario -> findFailure(scenario).stream())
                .findFirst();
    PrintWriter out = commandSpec.commandLine().getOut();
    if (failure.isPresent()) {
      failureCount++;
      out.println("FAILED " + failure.get());
    } else {
      boolean canonical = algorithm.has(Trait.CANONICAL_TREE);
      out.printf(
          "proved %s: %d calls%s%n",
          fixedParameters ? algorithm : algorithm.collective() + "=" + algorithm.name(),
          scenarios.size(),
          canonical ? ", in the canonical tree" : "");
    }
  }

  private static Optional<String> findFailure(Scenario scenario) {
    List<String> reasons;
    try {
      ScenarioLimits.requireWithinLimits(scenario);
      reasons = scenario.verify().findings().stream().map(Finding::toString).toList();
    } catch (RuntimeException | StackOverflowError e) {
      reasons = List.of(describeException(e));
    }
    int omittedCount = Math.max(0, reasons.size() - MAX_PRINTED_FINDINGS);
    String details =
        String.join("\n", reasons.subList(0, reasons.size() - omittedCount))
            + (omittedCount == 0 ? "" : "\nand " + omittedCount + " more; `tutti show` lists all");
    return reasons.isEmpty()
        ? Optional.empty()
        : Optional.of(scenario + "\n" + details.indent(2).stripTrailing());
  }

  /** Returns the exception's message and the innermost stack frame in the user's code. */
  private static String describeException(Throwable exception) {
    String message =
        exception instanceof IllegalArgumentException
            ? String.valueOf(exception.getMessage())
            : exception.toString();
    for (StackTraceElement frame : exception.getStackTrace()) {
      if (frame.getModuleName() == null && frame.getClassLoaderName() == null) {
        return message + "\n  at " + frame;
      }
    }
    return message;
  }

  private static IntStream parseRange(String text) {
    var matcher = RANGE_PATTERN.matcher(text);
    if (matcher.matches()) {
      int from = Integer.parseInt(matcher.group(1));
      int to = matcher.group(2) == null ? from : Integer.parseInt(matcher.group(2));
      if (1 <= from && from <= to && to <= MAX_RANK_COUNT) {
        return IntStream.rangeClosed(from, to);
      }
    }
    throw new IllegalArgumentException(
        "'%s' is not a rank count from 1 to %d, or a range such as 1..33"
            .formatted(text, MAX_RANK_COUNT));
  }
}
