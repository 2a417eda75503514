package dev.tutti.bench.batch;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.cli.measure.TimingServer;
import dev.tutti.cli.measure.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A rank of a benchmark job, which takes requests {@code SECONDS CALLS METHOD} as batchbench.c
 * does.
 */
public final class BatchBenchmarkRank {
  private BatchBenchmarkRank() {}

  public static void main(String[] args) {
    Job.run(world ->
        TimingServer.serveWorkloads(world, (name, method) -> createWorkload(world, name, method)));
  }

  public static Workload createWorkload(Communicator world, String name, String method) {
    CallSet calls =
        switch (name) {
          case "single" -> new SingleCall(world.rank(), world.size());
          case "mixed" -> new MixedCalls(world.rank(), world.size());
          case "tensors" -> new TensorCalls(world.rank(), world.size());
          default -> throw new IllegalArgumentException("unknown calls: " + name);
        };
    Runnable runCalls = createRunner(world, calls, method);
    return iteration -> {
      calls.writeInputs(iteration);
      runCalls.run();
      if (!calls.hasCorrectOutputs(iteration)) {
        throw new AssertionError("Incorrect result of " + name + " in iteration " + iteration);
      }
    };
  }

  private static Runnable createRunner(Communicator world, CallSet calls, String method) {
    if (calls instanceof SingleCall single) {
      return method.equals("plan")
          ? single.makeCall(world.plans())::run
          : () -> single.makeCall(world).join();
    }
    List<CompletableFuture<Void>> pending = new ArrayList<>();
    return switch (method) {
      case "future" -> () -> world.startBatch(batch -> calls.makeCalls(batch, _ -> {})).join();
      case "plan" -> world.planBatch(batch -> calls.makeCalls(batch, _ -> {}))::run;
      case "blocking" -> () -> calls.makeCalls(world, CompletableFuture::join);
      case "nonblocking" ->
          () -> {
            calls.makeCalls(world, pending::add);
            pending.forEach(CompletableFuture::join);
            pending.clear();
          };
      default -> throw new IllegalArgumentException("unknown method: " + method);
    };
  }
}
