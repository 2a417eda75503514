package dev.tutti.trace;

import static dev.tutti.trace.OperationRecord.NEVER;
import static java.util.Comparator.comparingLong;

import dev.tutti.schedule.Instruction;
import dev.tutti.schedule.Schedule;
import dev.tutti.trace.WaitTotals.WaitInterval;
import dev.tutti.verify.StepId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the critical paths of one traced operation. The cause of an event is the latest of the
 * events that it depends on. Following causes back from a rank's last event finds the rank that
 * originated a delay, rather than the neighbor that propagated it.
 */
final class CriticalPathAnalysis {
  /** The step index of the event at which a rank entered the operation. */
  private static final int ARRIVAL = -1;

  /** The start or the end of a step. */
  private record StepEvent(int rank, int step, boolean isEnd, long time) {}

  private final TracedOperation operation;
  private final Map<StepEvent, StepEvent> causes = new HashMap<>();

  CriticalPathAnalysis(TracedOperation operation) {
    this.operation = operation;
    for (OperationRecord record : operation.records()) {
      Schedule schedule = operation.getSchedule(record.rank());
      for (int step = 0; step < record.stepCount(); step++) {
        var id = new StepId(record.rank(), step);
        addCandidateCause(getArrivalEvent(record), getStartEvent(id));
        addCandidateCause(getStartEvent(id), getEndEvent(id));
        for (Instruction successor : schedule.getInstruction(step).successors()) {
          addCandidateCause(
              getEndEvent(id), getStartEvent(new StepId(record.rank(), successor.index())));
        }
      }
    }
    operation.forEachMessage((send, receive) -> {
      addCandidateCause(getStartEvent(send), getStartEvent(receive));
      // A send that ends after its receive starts was blocked by the receiver.
      addCandidateCause(getStartEvent(receive), getEndEvent(send));
    });
  }

  List<StepId> findCriticalPath() {
    StepEvent last =
        operation.records().stream()
            .map(this::findLastEvent)
            .max(comparingLong(StepEvent::time))
            .orElseThrow();
    return followCauses(last).reversed().stream()
        .filter(event -> event.step != ARRIVAL)
        .map(event -> new StepId(event.rank, event.step))
        .distinct()
        .toList();
  }

  /** Returns the times that each rank's path spends on other ranks, in a mutable list. */
  List<WaitInterval> listWaits() {
    List<WaitInterval> waits = new ArrayList<>();
    for (OperationRecord record : operation.records()) {
      List<StepEvent> chain = followCauses(findLastEvent(record));
      for (int i = 0; i < chain.size(); i++) {
        StepEvent event = chain.get(i);
        while (i + 1 < chain.size() && chain.get(i + 1).rank == event.rank) {
          i++;
        }
        long since =
            i + 1 < chain.size() ? Math.max(record.start(), chain.get(i + 1).time) : record.start();
        if (event.rank != record.rank() && event.time > since) {
          waits.add(new WaitInterval(record.rank(), event.rank, since, event.time));
        }
      }
    }
    return waits;
  }

  private void addCandidateCause(StepEvent cause, StepEvent effect) {
    if (cause.time != NEVER && cause.time <= effect.time) {
      causes.merge(
          effect,
          cause,
          (current, candidate) -> candidate.time >= current.time ? candidate : current);
    }
  }

  /** Returns {@code last} and its transitive causes. The bound stops a cycle in a corrupt trace. */
  private List<StepEvent> followCauses(StepEvent last) {
    List<StepEvent> chain = new ArrayList<>();
    for (StepEvent event = last;
        event != null && chain.size() <= causes.size();
        event = causes.get(event)) {
      chain.add(event);
    }
    return chain;
  }

  private StepEvent findLastEvent(OperationRecord record) {
    StepEvent last = getArrivalEvent(record);
    for (int step = 0; step < record.stepCount(); step++) {
      if (record.stepEnd(step) >= last.time) {
        last = getEndEvent(new StepId(record.rank(), step));
      }
    }
    return last;
  }

  private static StepEvent getArrivalEvent(OperationRecord record) {
    return new StepEvent(record.rank(), ARRIVAL, false, record.start());
  }

  private StepEvent getStartEvent(StepId id) {
    return new StepEvent(id.rank(), id.step(), false, operation.getStepStart(id));
  }

  private StepEvent getEndEvent(StepId id) {
    return new StepEvent(id.rank(), id.step(), true, operation.getStepEnd(id));
  }
}
