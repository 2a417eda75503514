package dev.tutti.bench;

import static dev.tutti.bench.report.MarkdownTable.formatNumber;

import dev.tutti.bench.model.LinkType;
import dev.tutti.bench.programs.ProblemClass;
import dev.tutti.bench.programs.ProgramKind;
import dev.tutti.bench.programs.ProgramOutput;
import dev.tutti.bench.programs.ProgramRank;
import dev.tutti.bench.report.MarkdownTable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "programs",
    description = "Compares whole programs in Java on Tutti with the same in C on MPI.",
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {
      "  bench/run programs --class W",
      "  bench/run programs cg --iterations 1000",
      "  bench/run programs ft --tutti-option=-J-XX:+UseZGC"
    })
final class ProgramsCommand implements Callable<Integer> {
  private static final String TUTTI = "tutti";
  private static final int CALIBRATION_RUN_COUNT = 2;

  private record JobMeasurement(String subject, double wallSeconds, ProgramOutput output) {}

  @Parameters(paramLabel = "PROGRAM", description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
  private List<ProgramKind> kinds = List.of(ProgramKind.values());

  @Option(
      names = "--class",
      paramLabel = "S|W|A",
      description = "The problem's size. Default: ${DEFAULT-VALUE}.")
  private ProblemClass problemClass = ProblemClass.S;

  @Option(names = "-n", paramLabel = "N", description = "Ranks. Default: ${DEFAULT-VALUE}.")
  private int rankCount = 2;

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description = "Repeats a program for this long on the fastest peer. Default: 3.")
  private double seconds = 3;

  @Option(
      names = "--iterations",
      paramLabel = "N",
      description = "Repeats a program for at least N iterations instead.")
  private @Nullable Integer minIterationCount;

  @Option(
      names = "--peers",
      split = ",",
      paramLabel = "PEER",
      description = "Default: openmpi,mpich,intelmpi.")
  private List<String> peers = List.of("openmpi", "mpich", "intelmpi");

  @Option(names = "--tutti-option", paramLabel = "OPTION", description = "An option of tutti run.")
  private List<String> tuttiOptions = List.of();

  private final MarkdownTable table =
      new MarkdownTable(
          List.of("Program", "Iterations", "Quantity", "Tutti", "Fastest peer", "Peer", "Ratio"));

  @Override
  public Integer call() throws IOException {
    for (ProgramKind kind : kinds) {
      compareProgram(kind);
    }
    IO.print(table);
    return 0;
  }

  private void compareProgram(ProgramKind kind) throws IOException {
    Map<String, List<String>> peerCommands = new LinkedHashMap<>();
    for (String peer : peers) {
      peerCommands.put(peer, compileForPeer(kind, peer));
    }
    double[] expected =
        problemClass
            .findExpectedResults(kind)
            .orElseGet(() ->
                runJob(kind, TUTTI, createTuttiCommand(kind, 1, List.of()), 1)
                    .output
                    .getResults(0));
    int runCount = selectRunCount(kind, peerCommands);

    var tutti = runJob(kind, TUTTI, createTuttiCommand(kind, rankCount, tuttiOptions), runCount);
    tutti.output.verifyResults(TUTTI, runCount, expected);
    var peerJobs = new ArrayList<JobMeasurement>();
    peerCommands.forEach((peer, command) -> {
      peerJobs.add(runJob(kind, peer, command, runCount));
      peerJobs.getLast().output.verifyResults(peer, runCount, expected);
    });

    var labels = List.of(kind + " " + problemClass, "" + (long) runCount * kind.iterationCount);
    addRow(labels, "Cold wall time (s)", JobMeasurement::wallSeconds, tutti, peerJobs);
    addRow(
        labels,
        "Warm iteration (ms)",
        job -> 1e3 * job.output.computeWarmIterationSeconds(),
        tutti,
        peerJobs);
    addRow(
        labels,
        "Its communication (ms)",
        job -> 1e3 * job.output.computeWarmCommunicationSeconds(),
        tutti,
        peerJobs);
    String warmup = "%.2f".formatted(tutti.output.computeWarmupSeconds());
    table.addRow(concat(labels, List.of("Time above the warm rate (s)", warmup, "", "", "")));
  }

  private int selectRunCount(ProgramKind kind, Map<String, List<String>> peerCommands) {
    double iterationCount =
        minIterationCount != null
            ? minIterationCount
            : seconds
                / peerCommands.entrySet().stream()
                    .map(
                        peer -> runJob(kind, peer.getKey(), peer.getValue(), CALIBRATION_RUN_COUNT))
                    .mapToDouble(job -> job.output.computeWarmIterationSeconds())
                    .min()
                    .orElseThrow();
    return Math.max(1, (int) Math.ceil(iterationCount / kind.iterationCount));
  }

  private void addRow(
      List<String> labels,
      String quantityName,
      ToDoubleFunction<JobMeasurement> quantity,
      JobMeasurement tutti,
      List<JobMeasurement> peerJobs) {
    var fastest = peerJobs.stream().min(Comparator.comparingDouble(quantity)).orElseThrow();
    double tuttiValue = quantity.applyAsDouble(tutti);
    double peerValue = quantity.applyAsDouble(fastest);
    table.addRow(
        concat(
            labels,
            List.of(
                quantityName,
                formatNumber(tuttiValue),
                formatNumber(peerValue),
                fastest.subject,
                MarkdownTable.formatRatio(peerValue / tuttiValue))));
  }

  private JobMeasurement runJob(
      ProgramKind kind, String subject, List<String> command, int runCount) {
    long startNs = System.nanoTime();
    String text =
        Checkout.runCommand(concat(command, problemClass.createArguments(kind, runCount)));
    double wallSeconds = (double) (System.nanoTime() - startNs) / 1e9;
    return new JobMeasurement(subject, wallSeconds, new ProgramOutput(kind, text));
  }

  private static List<String> createTuttiCommand(
      ProgramKind kind, int rankCount, List<String> options) {
    return concat(
        SubjectCommands.createTuttiMainCommand(
            LinkType.SHARED_MEMORY, rankCount, options, ProgramRank.class),
        List.of(kind.toString()));
  }

  /** Returns the command that starts the program. */
  private List<String> compileForPeer(ProgramKind kind, String peer) throws IOException {
    String source = Checkout.resolvePath("bench/peers/programs/" + kind + ".c").toString();
    String binary =
        Files.createDirectories(Checkout.resolvePath("build/programs"))
            .resolve(kind + "-" + peer)
            .toString();
    String script = SubjectCommands.PEERS_SCRIPT;
    // Below -O3, gcc vectorizes few of the loops that the JIT compiler does.
    Checkout.runCommand(List.of(script, "cc", peer, source, binary, "-O3"));
    return List.of(script, "exec", peer, LinkType.SHARED_MEMORY.mpiName, "" + rankCount, binary);
  }

  private static List<String> concat(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
