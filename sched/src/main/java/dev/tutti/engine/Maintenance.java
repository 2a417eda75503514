package dev.tutti.engine;

import dev.tutti.engine.fault.DiagnosisCoordinator;
import dev.tutti.engine.fault.FailurePropagator;
import dev.tutti.engine.fault.FailureQueue;
import dev.tutti.engine.fault.ShutdownProtocol;
import dev.tutti.engine.fault.Watchdog;
import dev.tutti.transport.Transport;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** The engine's work that needs a clock or a system call, and so stays off the hot path. */
final class Maintenance {
  private static final long TRIM_INTERVAL_NS = TimeUnit.SECONDS.toNanos(2);

  private final Transport transport;
  private final TransportEventDispatcher dispatcher;
  private final FailureQueue failureQueue;
  private final FailurePropagator propagator;
  private final Watchdog watchdog;
  private final DiagnosisCoordinator diagnoses;
  private final ShutdownProtocol shutdown;
  private final MemoryReclaimer reclaimer;
  private final LongSupplier clockNs;
  private long lastTrimNs;

  Maintenance(
      Transport transport,
      TransportEventDispatcher dispatcher,
      FailureQueue failureQueue,
      FailurePropagator propagator,
      Watchdog watchdog,
      DiagnosisCoordinator diagnoses,
      ShutdownProtocol shutdown,
      MemoryReclaimer reclaimer,
      LongSupplier clockNs) {
    this.transport = transport;
    this.dispatcher = dispatcher;
    this.failureQueue = failureQueue;
    this.propagator = propagator;
    this.watchdog = watchdog;
    this.diagnoses = diagnoses;
    this.shutdown = shutdown;
    this.reclaimer = reclaimer;
    this.clockNs = clockNs;
    lastTrimNs = clockNs.getAsLong();
  }

  /** Needs the engine's lock. Returns the transport's work count. */
  int doWork() {
    try {
      long nowNs = clockNs.getAsLong();
      failureQueue.reportInternalError();
      propagator.applyPendingFailures();
      int workCount = transport.maintain(dispatcher, nowNs);
      propagator.applyPendingFailures();
      if (watchdog.scanIfDue(nowNs)) {
        reclaimer.freeUnreferenced();
      }
      diagnoses.concludeDiagnoses(nowNs);
      if (nowNs - lastTrimNs >= TRIM_INTERVAL_NS) {
        lastTrimNs = nowNs;
        reclaimer.trim();
      }
      shutdown.advance(nowNs);
      return workCount;
    } catch (RuntimeException | Error e) {
      failureQueue.onInternalError(e);
      shutdown.advance(clockNs.getAsLong());
      return 0;
    }
  }
}
