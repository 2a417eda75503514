package dev.tutti.internal.job;

import dev.tutti.Rendezvous;
import dev.tutti.engine.Engine;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.launch.process.RankAssignment;
import dev.tutti.launch.process.RankDiagnostics;
import dev.tutti.launch.process.RunStart;
import dev.tutti.trace.JfrListener;
import dev.tutti.trace.TraceSeries;
import dev.tutti.trace.TraceSession;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Attaches one rank's observers: the trace, the flight recorder, and the launcher's timeout report.
 */
final class JobTracing {
  private final int rank;
  private final int rankCount;
  private final @Nullable TraceSeries traces;
  private final AtomicInteger jobNumber;
  private @Nullable TraceSession traceSession;
  private @Nullable JfrListener jfrListener;
  private @Nullable Supplier<String> pendingCallSource;

  /**
   * Call it before bootstrap, so that an invalid path fails early.
   *
   * @param jobNumber 0 until rank 0 has reserved it here; bootstrap passes it to the other ranks
   */
  JobTracing(Rendezvous rendezvous, Settings settings, AtomicInteger jobNumber) {
    rank = rendezvous.rank();
    rankCount = rendezvous.size();
    traces = settings.path(Setting.TRACE).map(TraceSeries::new).orElse(null);
    this.jobNumber = jobNumber;
    if (traces != null) {
      try {
        traces.checkWritable();
        if (rank == 0 && jobNumber.get() == 0) {
          jobNumber.set(traces.reserveJobNumber(RunStart.getTime()));
        }
      } catch (IOException e) {
        throw createTraceException(e);
      }
    }
  }

  /** Call it after bootstrap. */
  void openLog(int attemptIndex) {
    if (traces != null) {
      // The number is still 0 if rank 0 is not traced.
      Path trace = traces.getTrace(Math.max(jobNumber.get(), TraceSeries.FIRST_JOB_NUMBER));
      try {
        traceSession = new TraceSession(trace, rank, rankCount, attemptIndex);
      } catch (IOException e) {
        throw createTraceException(e);
      }
    }
  }

  private static UncheckedIOException createTraceException(IOException cause) {
    return new UncheckedIOException("cannot record a trace: " + cause.getMessage(), cause);
  }

  void attach(Engine engine) {
    RankAssignment assignment = RankAssignment.findCurrent().orElse(null);
    if (assignment != null) {
      pendingCallSource =
          assignment.isSharedJvm()
              ? () -> "Rank " + rank + ":\n" + engine.describePendingOperations().indent(2)
              : engine::describePendingOperations;
      RankDiagnostics.registerPendingCalls(pendingCallSource);
    }
    if (traceSession != null) {
      engine.addObserver(traceSession.observer());
    }
    if (ModuleLayer.boot().findModule("jdk.jfr").isPresent()) {
      jfrListener = JfrListener.start(engine, rank);
    }
  }

  /** Call it once the engine has stopped. */
  void detach(boolean anotherAttemptFollows) {
    if (pendingCallSource != null) {
      RankDiagnostics.unregisterPendingCalls(pendingCallSource);
    }
    if (jfrListener != null) {
      jfrListener.stop();
    }
    // `tutti run` assembles the trace itself, since it outlives ranks that are killed.
    if (traceSession != null && !anotherAttemptFollows && RankAssignment.findCurrent().isEmpty()) {
      traceSession.finish();
    } else if (traceSession != null) {
      traceSession.closeLog();
    }
  }
}
