package dev.tutti.cli.launcher;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.launch.process.JobFailureFlag;
import dev.tutti.launch.process.RankAssignment;
import dev.tutti.launch.process.RankFailureReport;
import dev.tutti.launch.process.Signals;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Monitors the processes of one job, terminates them, and reports the rank that failed first. */
final class JobSupervisor implements AutoCloseable {
  private static final int TIMEOUT_EXIT_CODE = 124;

  /** After a failure's grace period, the time in which ranks interrupt their bodies and exit. */
  private static final Duration EXIT_DELAY = Duration.ofMillis(2500);

  /** The delay between SIGTERM and SIGKILL, unless the launcher received SIGTERM. */
  private static final Duration KILL_DELAY = Duration.ofSeconds(2);

  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  /** Runs on the supervisor's thread. */
  private interface SupervisorEvent {
    void handle() throws IOException;
  }

  private record FailedRank(RankFailureReport report, int exitCode) {}

  private final OutputMultiplexer multiplexer;
  private final RankProcesses processes;
  private final ElasticRegistry registry;
  private final Duration gracePeriod;
  private final int ranksPerJvm;
  private final List<RankExit> failedExits = new ArrayList<>();
  private final BlockingQueue<SupervisorEvent> events = new LinkedBlockingQueue<>();
  private final CompletableFuture<@Nullable Void> closed = new CompletableFuture<>();
  private final Thread shutdownHook = new Thread(this::cancelAndAwaitClose);
  private long failureDeadlineNs;
  private boolean allMembersLost;
  private volatile Duration killDelay = KILL_DELAY;
  private volatile boolean cancelled;
  private volatile @Nullable OutputFailure outputFailure;

  JobSupervisor(
      Function<RankAssignment, ProcessBuilder> builderFactory,
      OutputMultiplexer multiplexer,
      RestartBudget restartBudget,
      Settings settings) {
    this.multiplexer = multiplexer;
    gracePeriod = settings.duration(Setting.GRACE_PERIOD);
    ranksPerJvm = settings.getCount(Setting.RANKS_PER_JVM);
    processes =
        new RankProcesses(
            builderFactory,
            multiplexer,
            this::handleOutputFailure,
            exit -> events.add(() -> handleExit(exit)));
    registry =
        new ElasticRegistry(processes, restartBudget, settings.duration(Setting.STARTUP_TIMEOUT));
    Runtime.getRuntime().addShutdownHook(shutdownHook);
  }

  /**
   * Runs the job, prints the cause if it fails, and returns its exit code.
   *
   * @param timeout null for none
   */
  int runJob(int rankCount, Path directory, @Nullable JobTimeout timeout)
      throws IOException, InterruptedException {
    for (int rank = 0; rank < rankCount && !cancelled; rank += ranksPerJvm) {
      var assignment = new RankAssignment(rank, rankCount, directory).withRanksPerJvm(ranksPerJvm);
      registry.addRank(assignment, processes.startRank(assignment));
    }
    try (var server = new RegistryServer(directory, call -> events.add(() -> handleCall(call)))) {
      handleEvents(server, timeout);
    }
    boolean timedOut = registry.hasRunningProcess() && failedExits.isEmpty() && !cancelled;
    String diagnostics = timedOut ? processes.collectDiagnostics() : "";
    terminateRanks();
    OutputFailure writeFailure = outputFailure;
    if (writeFailure != null) {
      writeFailure.getMessage().ifPresent(message -> System.err.println("tutti: " + message));
      return writeFailure.getExitCode();
    } else if (cancelled) {
      return RankExit.SIGNAL_EXIT_CODE_BASE; // The JVM is already exiting with the signal's code.
    } else if (!failedExits.isEmpty()) {
      return reportRootCause();
    } else if (timedOut && timeout != null) {
      multiplexer.printMessage("The job timed out after " + timeout + "\n" + diagnostics);
      return TIMEOUT_EXIT_CODE;
    }
    return 0;
  }

  /** An elastic job that a rank's exception has ended would only fail again. */
  boolean isRestartable() {
    return !cancelled && !failedExits.isEmpty() && (!registry.isElastic() || allMembersLost);
  }

  private void handleEvents(RegistryServer server, @Nullable JobTimeout timeout)
      throws IOException, InterruptedException {
    while (registry.hasRunningProcess() && !cancelled) {
      long remainingNs =
          !failedExits.isEmpty()
              ? failureDeadlineNs - System.nanoTime()
              : timeout == null ? Long.MAX_VALUE : timeout.getRemainingNs();
      if (remainingNs <= 0) {
        return;
      }
      server.ensureListening();
      SupervisorEvent event =
          events.poll(Math.min(remainingNs, POLL_INTERVAL.toNanos()), NANOSECONDS);
      if (event != null) {
        event.handle();
      }
      registry.serveWaitingCalls();
    }
  }

  private void handleExit(RankExit exit) throws IOException {
    boolean isLoss = registry.isLoss(exit);
    registry.onExit(exit, isLoss);
    if (isLoss && failedExits.isEmpty()) {
      allMembersLost = registry.hasLostAllMembers();
      if (!allMembersLost) {
        multiplexer.queueMessage(
            "Lost rank " + exit.assignment().rank() + ": its process " + exit.formatStatus());
        return;
      }
    } else if (isLoss) {
      return; // It cannot be the root cause.
    }
    if (exit.exitCode() != 0) {
      recordFailure(exit);
    }
    if (registry.isElastic() && (allMembersLost || !failedExits.isEmpty())) {
      registry.rejectCalls("The job has failed on rank " + exit.assignment().rank());
    }
  }

  private void recordFailure(RankExit exit) {
    if (failedExits.isEmpty()) {
      JobFailureFlag.set(exit.assignment().directory());
      failureDeadlineNs = System.nanoTime() + gracePeriod.plus(EXIT_DELAY).toNanos();
    }
    failedExits.add(exit);
  }

  private void handleCall(RegistryServer.RegistryCall call) throws IOException {
    boolean wasElastic = registry.isElastic();
    registry.onCall(call);
    if (!wasElastic && !failedExits.isEmpty()) {
      // Only now is it known that the job can go on without a rank that was killed at start-up.
      List<RankExit> earlyExits = List.copyOf(failedExits);
      failedExits.clear();
      JobFailureFlag.clear(earlyExits.getFirst().assignment().directory());
      for (RankExit exit : earlyExits) {
        handleExit(exit);
      }
    }
  }

  /** The rank that exits first need not be the one that failed first. */
  private int reportRootCause() throws IOException {
    var failures = new ArrayList<FailedRank>();
    for (RankExit exit : failedExits) {
      failures.add(new FailedRank(exit.readReport(), exit.exitCode()));
    }
    FailedRank rootCause =
        Collections.min(failures, Comparator.comparing(failure -> failure.report.role()));
    multiplexer.printMessage(rootCause.report.description());
    return rootCause.exitCode;
  }

  /** Returns when every rank has exited and its output has been forwarded. */
  void terminateRanks() throws InterruptedException {
    registry.rejectCalls("The launcher is ending the job");
    processes.terminateRanks(killDelay);
    multiplexer.drainOutput(() -> cancelled);
  }

  private void handleOutputFailure(OutputFailure failure) {
    outputFailure = failure;
    cancel();
  }

  private void cancel() {
    cancelled = true;
    events.add(() -> {});
  }

  private void cancelAndAwaitClose() {
    if (Signals.isHandlingSigterm()) {
      killDelay = gracePeriod;
    }
    cancel();
    closed.join();
  }

  @Override
  public void close() {
    closed.complete(null);
    try {
      Runtime.getRuntime().removeShutdownHook(shutdownHook);
    } catch (IllegalStateException _) {
      // Shutdown is in progress, and completing closed has released the hook.
    }
  }
}
