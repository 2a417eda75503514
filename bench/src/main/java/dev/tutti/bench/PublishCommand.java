package dev.tutti.bench;

import dev.tutti.bench.model.ComparisonResult;
import dev.tutti.bench.model.ParameterMatrix;
import dev.tutti.bench.model.PerformanceTarget;
import dev.tutti.bench.model.SampleStore;
import dev.tutti.bench.report.BenchmarkReport;
import dev.tutti.bench.report.SpeedupChart;
import dev.tutti.cli.measure.BenchmarkOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "publish", description = "Write the manual's table and chart from comparisons.")
final class PublishCommand implements Callable<Integer> {
  private static final String BEGIN = "<!-- From here on, written by bench/run publish. -->\n";

  @Parameters(paramLabel = "CSV", arity = "1..*", description = "Files that `compare` wrote.")
  private List<Path> csvFiles = new ArrayList<>();

  @Option(names = "--docs", paramLabel = "FOLDER", description = "Default: ${DEFAULT-VALUE}.")
  private Path docs = Checkout.resolvePath("docs");

  @Override
  public Integer call() throws IOException {
    var samples = new SampleStore();
    for (Path file : csvFiles) {
      samples.addAll(SampleStore.readCsv(file));
    }
    Path page = docs.resolve("performance.md");
    String text = Files.readString(page);
    if (!text.contains(BEGIN)) {
      throw new IOException(page + " lacks the line " + BEGIN);
    }
    var report =
        new BenchmarkReport(
            samples,
            new ParameterMatrix(new BenchmarkOptions(), List.of()),
            List.of(PerformanceTarget.values()));
    List<ComparisonResult> grid =
        Stream.of(PerformanceTarget.GRID_ARRAYS, PerformanceTarget.GRID_ALLOCATED)
            .flatMap(target -> report.getResults(target).stream())
            .toList();
    Files.writeString(docs.resolve("performance.svg"), SpeedupChart.renderSvg(grid));
    samples.writeCsv(docs.resolve("performance.csv"));
    Files.writeString(
        page,
        text.substring(0, text.indexOf(BEGIN))
            + BEGIN
            + "\n![Tutti's speed against MPI, by collective and size](performance.svg)\n\n"
            + report.createTargetTable()
            + "\nEvery figure is in [performance.csv](performance.csv).\n");
    return 0;
  }
}
