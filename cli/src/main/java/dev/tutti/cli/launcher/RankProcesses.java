package dev.tutti.cli.launcher;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.tutti.launch.process.RankAssignment;
import dev.tutti.launch.process.RankFailureReport;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Starts and terminates the processes of one job. It keeps the latest process of each rank. */
final class RankProcesses {
  private final Function<RankAssignment, ProcessBuilder> builderFactory;
  private final OutputMultiplexer multiplexer;
  private final Consumer<OutputFailure> outputFailureListener;
  private final Consumer<RankExit> exitListener;
  private final SequencedMap<RankAssignment, Process> processes = new LinkedHashMap<>();

  RankProcesses(
      Function<RankAssignment, ProcessBuilder> builderFactory,
      OutputMultiplexer multiplexer,
      Consumer<OutputFailure> outputFailureListener,
      Consumer<RankExit> exitListener) {
    this.builderFactory = builderFactory;
    this.multiplexer = multiplexer;
    this.outputFailureListener = outputFailureListener;
    this.exitListener = exitListener;
  }

  Process startRank(RankAssignment assignment) throws IOException {
    RankFailureReport.deleteReport(assignment);
    Process process =
        builderFactory
            .apply(assignment)
            .redirectInput(assignment.rank() == 0 ? Redirect.INHERIT : Redirect.PIPE)
            .start();
    processes.put(assignment, process);
    process.getOutputStream().close();
    multiplexer.attachProcess(assignment, process, outputFailureListener);
    var _ =
        process
            .onExit()
            .thenRun(() -> exitListener.accept(new RankExit(assignment, process.exitValue())));
    return process;
  }

  String collectDiagnostics() throws InterruptedException {
    return TimeoutReport.collectDiagnostics(processes);
  }

  /** Sends SIGTERM, and SIGKILL after {@code killDelay}. Returns when every rank has exited. */
  void terminateRanks(Duration killDelay) throws InterruptedException {
    List<ProcessHandle> liveProcesses =
        processes.values().stream()
            .filter(Process::isAlive)
            .flatMap(process -> Stream.concat(Stream.of(process.toHandle()), process.descendants()))
            .toList();
    // Use handles: Process.destroy would also close the pipes and discard unread output.
    liveProcesses.forEach(ProcessHandle::destroy);
    long deadlineNs = System.nanoTime() + killDelay.toNanos();
    try {
      for (Process process : processes.values()) {
        process.waitFor(deadlineNs - System.nanoTime(), NANOSECONDS);
      }
    } finally {
      liveProcesses.forEach(ProcessHandle::destroyForcibly);
    }
    for (Process process : processes.values()) {
      process.waitFor();
    }
  }
}
