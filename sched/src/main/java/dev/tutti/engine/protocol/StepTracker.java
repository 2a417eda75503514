package dev.tutti.engine.protocol;

import dev.tutti.engine.state.Operation;
import dev.tutti.schedule.Instruction;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Records that steps have ended, finishes an operation with its last step, and queues the steps
 * that become ready. It runs none: the {@link ScheduleExecutor} does, once the sender or receiver
 * that ended a step has returned, so that they never re-enter each other.
 */
public final class StepTracker {
  private static final int INITIAL_CAPACITY = 64;

  private final OperationRegistry operations;

  /** Parallel arrays from {@link #head}; one operation's steps are sorted by priority. */
  private @Nullable Operation[] readyOperations = new Operation[INITIAL_CAPACITY];

  private int[] readySteps = new int[INITIAL_CAPACITY];
  private int head;
  private int tail;

  public StepTracker(OperationRegistry operations) {
    this.operations = operations;
  }

  void endStep(Operation operation, Instruction step) {
    if (operation.halted) {
      return;
    }
    if (operation.observer != null) {
      operation.observer.onStepEnd(operation, step.index());
    }
    operation.markEnded(step.index());
    operation.remainingStepCount--;
    operation.withoutProgress = false;
    for (Instruction successor : step.successors()) {
      // A receive without a message runs when the message arrives.
      if (operation.satisfyDependency(successor)
          && !(successor.kind().isReceive() && operation.getMessage(successor.index()) == null)) {
        enqueue(operation, successor.index());
      }
    }
    finishIfDone(operation);
  }

  void finishIfDone(Operation operation) {
    if (operation.remainingStepCount == 0 && !operation.halted) {
      operations.finish(operation);
    }
  }

  boolean hasReadyStep() {
    return head < tail;
  }

  Operation peekOperation() {
    return Objects.requireNonNull(readyOperations[head]);
  }

  /** A lower index is a higher priority. */
  int peekStepIndex() {
    return readySteps[head];
  }

  void removeFirst() {
    readyOperations[head++] = null;
    if (head == tail) {
      head = 0;
      tail = 0;
    }
  }

  private void enqueue(Operation operation, int stepIndex) {
    if (tail == readySteps.length) {
      readySteps = Arrays.copyOf(readySteps, 2 * tail);
      readyOperations = Arrays.copyOf(readyOperations, 2 * tail);
    }
    readyOperations[tail] = operation;
    int index = tail++;
    for (;
        index > head
            && readyOperations[index - 1] == operation
            && readySteps[index - 1] > stepIndex;
        index--) {
      readySteps[index] = readySteps[index - 1];
    }
    readySteps[index] = stepIndex;
  }
}
