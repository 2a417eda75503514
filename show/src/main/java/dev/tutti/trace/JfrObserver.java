package dev.tutti.trace;

import dev.tutti.engine.call.Failure;
import dev.tutti.engine.state.CollectiveOperation;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.OperationObserver;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.Schedule;
import java.util.IdentityHashMap;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import org.jspecify.annotations.Nullable;

/** Emits a JFR event for each operation of one rank. */
final class JfrObserver implements OperationObserver {
  @Name("dev.tutti.Operation")
  @Label("Operation")
  @Category("Tutti")
  @Description("A collective or point-to-point operation, from its start to its end on one rank")
  @StackTrace(false)
  static final class OperationEvent extends Event {
    @Label("Rank")
    int rank;

    @Label("Context")
    @Nullable String context;

    @Label("Number")
    @Description(
        "The call's sequence number in its context, from 1 as in errors; 0 for point-to-point")
    long number;

    @Label("Call")
    @Nullable String call;

    @Label("Bytes Sent")
    @DataAmount
    long bytesSent;

    @Label("Bytes Received")
    @DataAmount
    long bytesReceived;

    @Label("Failure")
    @Nullable String failure;
  }

  private final int rank;
  private final IdentityHashMap<Operation, OperationEvent> pending = new IdentityHashMap<>();

  JfrObserver(int rank) {
    this.rank = rank;
  }

  @Override
  public void onStart(Operation operation) {
    var event = new OperationEvent();
    if (event.isEnabled()) {
      event.begin();
      pending.put(operation, event);
    }
  }

  @Override
  public void onFinish(Operation operation) {
    OperationEvent event = pending.isEmpty() ? null : pending.remove(operation);
    if (event == null) {
      return;
    }
    event.end();
    if (event.shouldCommit()) {
      populateEvent(operation, event);
      event.commit();
    }
  }

  private void populateEvent(Operation operation, OperationEvent event) {
    event.rank = rank;
    event.context = operation.context().name();
    event.number = operation instanceof CollectiveOperation ? operation.callNumber() : 0;
    event.call = operation.call().signature().toString();
    Schedule schedule = operation.call().schedule();
    for (int step = 0; step < schedule.size(); step++) {
      if (schedule.getInstruction(step).kind() == Opcode.SEND) {
        event.bytesSent += operation.getByteCount(step);
      } else if (schedule.getInstruction(step).kind().isReceive()) {
        event.bytesReceived += operation.getByteCount(step);
      }
    }
    Failure failure = operation.failure();
    event.failure = failure == null ? null : failure.message();
  }
}
