package dev.tutti.engine.fault;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tutti.engine.census.WaitRegistry;
import dev.tutti.engine.fault.Diagnosis.DiagnosisPurpose;
import dev.tutti.engine.protocol.OperationRegistry;
import dev.tutti.engine.state.Group;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.StallState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Scans the pending operations at intervals, and begins a diagnosis of those that have timed out or
 * make no progress. The hot path pays for this with one cleared flag; it reads no clock.
 */
public final class Watchdog {
  private static final long SCAN_INTERVAL_NS = MILLISECONDS.toNanos(5);
  private static final long SCAN_INTERVAL_PER_OPERATION_NS = 2_000;
  private static final long STALL_THRESHOLD_NS = MILLISECONDS.toNanos(50);
  static final long FIRST_CHECK_NS = MILLISECONDS.toNanos(200);
  static final long MAX_CHECK_INTERVAL_NS = SECONDS.toNanos(4);

  private final OperationRegistry operations;
  private final FailurePropagator propagator;
  private final DiagnosisCoordinator diagnoses;
  private final DiagnosisElection election;
  private final DepartedRanks departedRanks;
  private final DeadlockDetector deadlockDetector;
  private final RankStatusReporter statusReporter;
  private final WaitRegistry waitRegistry;
  private final long stallReportNs;

  private final List<Operation> dueOperations = new ArrayList<>();

  private boolean hasScanned;
  private long lastScanNs;

  public Watchdog(
      OperationRegistry operations,
      FailurePropagator propagator,
      DiagnosisCoordinator diagnoses,
      DiagnosisElection election,
      DepartedRanks departedRanks,
      DeadlockDetector deadlockDetector,
      RankStatusReporter statusReporter,
      WaitRegistry waitRegistry,
      long stallReportNs) {
    this.operations = operations;
    this.propagator = propagator;
    this.diagnoses = diagnoses;
    this.election = election;
    this.departedRanks = departedRanks;
    this.deadlockDetector = deadlockDetector;
    this.statusReporter = statusReporter;
    this.waitRegistry = waitRegistry;
    this.stallReportNs = stallReportNs;
  }

  /** Returns whether a scan was due. */
  public boolean scanIfDue(long nowNs) {
    if (hasScanned
        && nowNs - lastScanNs
            < SCAN_INTERVAL_NS + SCAN_INTERVAL_PER_OPERATION_NS * operations.count()) {
      return false;
    }
    departedRanks.failUnmatchableReceives(nowNs);
    for (Operation operation : operations.viewPending()) {
      if (updateStallState(operation, nowNs)) {
        dueOperations.add(operation);
      }
    }
    hasScanned = true;
    lastScanNs = nowNs;
    statusReporter.completeDescriptionRequests();
    if (!dueOperations.isEmpty()) {
      dueOperations.sort(Comparator.comparingLong(operation -> operation.startIndex));
      dueOperations.forEach(operation -> diagnose(operation, nowNs));
      dueOperations.clear();
    }
    boolean quiescent = statusReporter.isQuiescent();
    boolean hasPending = operations.count() > 0;
    waitRegistry.publishState(hasPending, quiescent);
    deadlockDetector.advance(nowNs, quiescent && hasPending && waitRegistry.getWaiterCount() > 0);
    return true;
  }

  /** Brings the next checks forward, since a rank has begun to shut down. */
  public void advanceChecks() {
    for (Operation operation : operations.viewPending()) {
      if (operation.stallState != null) {
        operation.stallState.nextCheckNs = operation.stallState.sinceNs + FIRST_CHECK_NS;
      }
    }
  }

  /** Returns whether the operation is due for a diagnosis. */
  private boolean updateStallState(Operation operation, long nowNs) {
    if (!operation.withoutProgress) {
      operation.withoutProgress = true;
      operation.stallState = null;
    } else if (operation.stallState == null) {
      // From now, not from the last scan: this process may have been paused since.
      operation.stallState = new StallState(nowNs, nowNs + FIRST_CHECK_NS, stallReportNs);
    }
    StallState stallState = operation.stallState;
    if (stallState != null) {
      stallState.stalled = nowNs - stallState.sinceNs >= STALL_THRESHOLD_NS;
    }
    return isTimedOut(operation, nowNs)
        || (stallState != null
            && (nowNs - stallState.nextCheckNs >= 0 || isReportDue(operation, stallState, nowNs)));
  }

  private void diagnose(Operation operation, long nowNs) {
    StallState stallState = operation.stallState;
    Group group = operation.context.group;
    if (operation.isComplete()) {
      return;
    }
    if (group.failure != null) {
      // It was allowed to finish, but waits for a rank that will no longer take part.
      propagator.failGroupNow(group, group.failure.failure);
    } else if (isTimedOut(operation, nowNs)) {
      diagnoses.begin(DiagnosisPurpose.TIMEOUT, operation);
    } else if (stallState != null && isReportDue(operation, stallState, nowNs)) {
      long elapsedNs = nowNs - stallState.sinceNs;
      stallState.reportAfterNs = 2 * (elapsedNs - election.getDelayNs(group));
      if (!election.isStallReported(group, elapsedNs, nowNs)) {
        diagnoses.begin(DiagnosisPurpose.STALL, operation);
      }
    } else if (stallState != null) {
      stallState.nextCheckNs = nowNs + Math.min(nowNs - stallState.sinceNs, MAX_CHECK_INTERVAL_NS);
      diagnoses.begin(DiagnosisPurpose.CHECK, operation);
    }
  }

  private boolean isTimedOut(Operation operation, long nowNs) {
    return operation.timeoutNs != Operation.NO_TIMEOUT
        && nowNs - operation.startNs - election.getTimeoutDelayNs(operation.context.group, nowNs)
            >= operation.timeoutNs;
  }

  /** A receive may be posted long before its message, so it stalls only while something waits. */
  private boolean isReportDue(Operation operation, StallState stallState, long nowNs) {
    return nowNs - stallState.sinceNs - election.getDelayNs(operation.context.group)
            >= stallState.reportAfterNs
        && (!operation.isUnmatchedReceive()
            || operation.hasForeignDependents()
            || (statusReporter.mayWaitForReceive()
                && waitRegistry.hasWaitLongerThan(stallReportNs)));
  }
}
