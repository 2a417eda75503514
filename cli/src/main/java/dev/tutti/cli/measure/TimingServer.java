package dev.tutti.cli.measure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.Communicator;
import dev.tutti.cli.measure.workload.BenchmarkCase;
import dev.tutti.cli.measure.workload.Workload;
import dev.tutti.data.Span;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.ToDoubleBiFunction;
import java.util.function.ToDoubleFunction;

/**
 * The ranks' side of a {@link BenchmarkJob}. Rank 0 reads one request from each line of standard
 * input, and prints the measured microseconds as a line of standard output.
 */
public final class TimingServer {
  private static final int MAX_LINE_BYTES = 512;

  /** A request in the format {@code SECONDS CASE}. */
  public record TimingRequest(double seconds, BenchmarkCase benchmarkCase) {
    public static TimingRequest parse(String line) {
      String[] fields = line.split(" ", 2);
      return new TimingRequest(Double.parseDouble(fields[0]), BenchmarkCase.parse(fields[1]));
    }
  }

  private TimingServer() {}

  /** Calls {@code timer} on all ranks with the case and seconds of each request, until EOF. */
  public static void serveRequests(
      Communicator world, ToDoubleBiFunction<BenchmarkCase, Double> timer) {
    serveLines(
        world,
        line -> {
          TimingRequest request = TimingRequest.parse(line);
          return timer.applyAsDouble(request.benchmarkCase(), request.seconds());
        });
  }

  /**
   * Measures the steady state of a workload for each request {@code SECONDS NAME ARGUMENT}, until
   * EOF. {@code workloadFactory} takes the name and the argument, which may contain spaces.
   */
  public static void serveWorkloads(
      Communicator world, BiFunction<String, String, Workload> workloadFactory) {
    var harness = BenchmarkHarness.create(world);
    Set<String> warmKinds = new HashSet<>();
    serveLines(
        world,
        line -> {
          String[] fields = line.split(" ", 3);
          Workload workload = workloadFactory.apply(fields[1], fields[2]);
          // Requests that differ only in their numbers are of one kind.
          if (warmKinds.add((fields[1] + " " + fields[2]).replaceAll("\\d", ""))) {
            var _ =
                harness.measureSteadyState(workload, BenchmarkHarness.FIRST_MEASUREMENT_SECONDS);
          }
          return harness.measureSteadyState(workload, Double.parseDouble(fields[0]));
        });
  }

  /** Calls {@code timer} on all ranks with each unparsed request, until EOF. */
  private static void serveLines(Communicator world, ToDoubleFunction<String> timer) {
    for (String line = broadcastNextLine(world); !line.isEmpty(); line = broadcastNextLine(world)) {
      double microseconds = timer.applyAsDouble(line);
      if (world.rank() == 0) {
        IO.println(microseconds);
      }
    }
  }

  private static String broadcastNextLine(Communicator world) {
    String line = world.rank() == 0 ? Objects.requireNonNullElse(IO.readln(), "") : "";
    byte[] bytes = Arrays.copyOf(line.getBytes(UTF_8), MAX_LINE_BYTES);
    world.broadcast(Span.of(bytes), 0).join();
    return new String(bytes, UTF_8).replace("\0", "");
  }
}
