package dev.tutti.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tutti.cli.measure.BenchmarkJob;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** A benchmark job that is suspended between measurements, and terminated if one fails. */
final class SupervisedJob implements AutoCloseable {
  private static final Duration EXIT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration SIGTERM_TIMEOUT = Duration.ofSeconds(3);

  private final BenchmarkJob job;

  /** Without this hook, suspended processes would never exit. */
  private final Thread shutdownHook = new Thread(this::terminate);

  private List<ProcessHandle> suspendedProcesses = List.of();
  private boolean terminated;

  SupervisedJob(JobCommand command) {
    job = new BenchmarkJob(command.arguments());
    Runtime.getRuntime().addShutdownHook(shutdownHook);
  }

  /**
   * Resumes the job for one measurement.
   *
   * @throws CompletionException if the measurement fails or times out; the job is then terminated
   */
  double measure(ToDoubleFunction<BenchmarkJob> measurement, Duration timeout) {
    resume();
    double value = callOrTerminate(() -> measurement.applyAsDouble(job), timeout);
    suspend();
    return value;
  }

  @Override
  public void close() {
    resume();
    try {
      var _ =
          callOrTerminate(
              () -> {
                job.close();
                return true;
              },
              EXIT_TIMEOUT);
    } catch (CompletionException _) {
      // The job did not exit at the end of its input, and has been terminated.
    }
    Runtime.getRuntime().removeShutdownHook(shutdownHook);
  }

  private <T> T callOrTerminate(Supplier<T> call, Duration timeout) {
    try {
      return CompletableFuture.supplyAsync(call, Thread.ofPlatform().daemon()::start)
          .orTimeout(timeout.toMillis(), MILLISECONDS)
          .join();
    } catch (CompletionException e) {
      terminate();
      throw e;
    }
  }

  private synchronized void suspend() {
    if (!terminated) {
      suspendedProcesses = streamProcesses().toList();
      sendSignal("-STOP");
    }
  }

  private synchronized void resume() {
    if (!suspendedProcesses.isEmpty()) {
      sendSignal("-CONT");
      suspendedProcesses = List.of();
    }
  }

  /** Sends SIGTERM first, so that launchers can remove their files. */
  private synchronized void terminate() {
    terminated = true;
    List<ProcessHandle> processes =
        Stream.concat(suspendedProcesses.stream(), streamProcesses()).toList();
    processes.forEach(ProcessHandle::destroy);
    resume();
    CompletableFuture.allOf(
            processes.stream().map(ProcessHandle::onExit).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, SIGTERM_TIMEOUT.toMillis(), MILLISECONDS)
        .join();
    processes.forEach(ProcessHandle::destroyForcibly);
  }

  private Stream<ProcessHandle> streamProcesses() {
    return Stream.concat(Stream.of(job.getLauncher()), job.getLauncher().descendants());
  }

  private void sendSignal(String name) {
    Stream<String> pids = suspendedProcesses.stream().map(process -> Long.toString(process.pid()));
    try {
      Checkout.runCommand(Stream.concat(Stream.of("kill", name), pids).toList());
    } catch (UncheckedIOException _) {
      // A process has exited. The others still got the signal.
    }
  }
}
