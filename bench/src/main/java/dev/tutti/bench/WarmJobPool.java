package dev.tutti.bench;

import dev.tutti.cli.measure.BenchmarkJob;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.function.ToDoubleFunction;

/**
 * Benchmark jobs that stay alive between measurements, to remain warm. Idle jobs are suspended, so
 * that they take no CPU time from the job that is being measured. If a job exits or hangs, its
 * measurement is NaN, and a new job takes the next request.
 */
final class WarmJobPool implements AutoCloseable {
  /** After this many failures in a row, a command is not started again. */
  static final int MAX_CONSECUTIVE_FAILURES = 3;

  private final RunLimits limits;
  private final Map<JobCommand, SupervisedJob> jobs = new HashMap<>();
  private final Map<JobCommand, Integer> consecutiveFailureCounts = new HashMap<>();
  private final Set<JobRequest> failedRequests = new HashSet<>();

  WarmJobPool(RunLimits limits) {
    this.limits = limits;
  }

  /** Sends {@code request} to its job, which is started on first use. */
  double measureMicros(JobRequest request, double seconds) {
    return measure(request, seconds, job -> job.measureMicros(request.text(), seconds));
  }

  /** {@code measurement} makes {@code request}, which is not repeated if it has failed before. */
  double measure(JobRequest request, double seconds, ToDoubleFunction<BenchmarkJob> measurement) {
    JobCommand command = request.command();
    if (failedRequests.contains(request)
        || consecutiveFailureCounts.getOrDefault(command, 0) >= MAX_CONSECUTIVE_FAILURES) {
      return Double.NaN;
    }
    SupervisedJob job = jobs.computeIfAbsent(command, SupervisedJob::new);
    Duration timeout = limits.getTimeout(seconds);
    try {
      double value = job.measure(measurement, timeout);
      consecutiveFailureCounts.remove(command);
      return value;
    } catch (CompletionException e) {
      closeJob(command);
      consecutiveFailureCounts.merge(command, 1, Integer::sum);
      recordFailure(
          request,
          e.getCause() instanceof TimeoutException
              ? "no reply within " + timeout.toSeconds() + " s"
              : "the job exited");
      return Double.NaN;
    }
  }

  void recordFailure(JobRequest request, String cause) {
    failedRequests.add(request);
    System.err.printf(
        "bench/run: %s failed in '%s': %s%n",
        request.command().name(), request.text().strip(), cause);
  }

  /** Returns 1 if any measurement has failed, and otherwise 0. */
  int getExitCode() {
    return failedRequests.isEmpty() ? 0 : 1;
  }

  void closeJob(JobCommand command) {
    SupervisedJob job = jobs.remove(command);
    if (job != null) {
      job.close();
    }
  }

  /** Ends all jobs. A later request starts a new one. */
  @Override
  public void close() {
    Set.copyOf(jobs.keySet()).forEach(this::closeJob);
  }
}
