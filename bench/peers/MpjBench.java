import dev.tutti.cli.measure.BenchmarkHarness;
import dev.tutti.cli.measure.TimingServer.TimingRequest;
import dev.tutti.cli.measure.workload.BenchmarkBuffer;
import dev.tutti.data.Span;
import java.util.Arrays;
import java.util.Objects;
import mpi.MPI;

/** A benchmark job for MPJ Express's allreduce, which has only a blocking form. */
public final class MpjBench {
  private static final int MAX_LINE_CHARS = 512;

  public static void main(String[] args) {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.Rank();
    int rankCount = MPI.COMM_WORLD.Size();
    var harness = new BenchmarkHarness(rankCount, MpjBench::allReduceMax);
    for (String line = broadcastNextLine(rank); !line.isEmpty(); line = broadcastNextLine(rank)) {
      TimingRequest request = TimingRequest.parse(line);
      int count = request.benchmarkCase().getElementCount();
      var sent = new double[count];
      var received = new double[count];
      var in = new BenchmarkBuffer(Span.of(sent));
      var out = new BenchmarkBuffer(Span.of(received));
      double microseconds =
          harness.measureSteadyState(
              iteration -> {
                in.writeSamples(0, count, iteration + rank);
                MPI.COMM_WORLD.Allreduce(sent, 0, received, 0, count, MPI.DOUBLE, MPI.SUM);
                if (!out.hasSamples(0, count, rankCount * iteration + rankCount * (rankCount - 1) / 2)) {
                  throw new IllegalStateException("Incorrect result in iteration " + iteration);
                }
              },
              request.seconds());
      if (rank == 0) {
        IO.println(microseconds);
      }
    }
    MPI.Finalize();
  }

  private static double allReduceMax(double value) {
    var result = new double[1];
    MPI.COMM_WORLD.Allreduce(new double[] {value}, 0, result, 0, 1, MPI.DOUBLE, MPI.MAX);
    return result[0];
  }

  private static String broadcastNextLine(int rank) {
    String line = rank == 0 ? Objects.requireNonNullElse(IO.readln(), "") : "";
    char[] chars = Arrays.copyOf(line.toCharArray(), MAX_LINE_CHARS);
    MPI.COMM_WORLD.Bcast(chars, 0, MAX_LINE_CHARS, MPI.CHAR, 0);
    return new String(chars).replace("\0", "");
  }
}
