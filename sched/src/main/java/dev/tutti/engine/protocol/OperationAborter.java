package dev.tutti.engine.protocol;

import dev.tutti.engine.call.Failure;
import dev.tutti.engine.state.InboundMessage;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.PointToPointOperation;
import java.util.List;

/** Finishes pending operations with a failure, so that nothing touches their memory afterwards. */
public final class OperationAborter {
  private final OperationRegistry operations;
  private final MessageSender sender;
  private final PayloadReceiver payloadReceiver;
  private final TagMatcher tagMatcher;

  public OperationAborter(
      OperationRegistry operations,
      MessageSender sender,
      PayloadReceiver payloadReceiver,
      TagMatcher tagMatcher) {
    this.operations = operations;
    this.sender = sender;
    this.payloadReceiver = payloadReceiver;
    this.tagMatcher = tagMatcher;
  }

  /** Revokes the leases of all of {@code failing} before it finishes any. */
  public void abort(List<Operation> failing, Failure failure) {
    failing.forEach(operation -> operation.halted = true);
    sender.dropHaltedSends();
    for (Operation operation : failing) {
      if (operation instanceof PointToPointOperation receive && receive.isUnmatchedReceive()) {
        tagMatcher.withdrawReceive(receive);
      }
      for (int step = 0; step < operation.schedule.size(); step++) {
        InboundMessage message = operation.getMessage(step);
        if (message != null) {
          payloadReceiver.discard(message);
        }
      }
      operation.failure = failure;
      operations.finish(operation);
    }
  }
}
