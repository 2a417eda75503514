package dev.tutti.engine.fault;

import dev.tutti.engine.call.Failure;
import dev.tutti.engine.control.ControlMessage;
import dev.tutti.engine.control.ControlMessageSender;
import dev.tutti.engine.protocol.ContextRegistry;
import dev.tutti.engine.protocol.FailureRegistry;
import dev.tutti.engine.protocol.OperationAborter;
import dev.tutti.engine.protocol.OperationRegistry;
import dev.tutti.engine.protocol.TagMatcher;
import dev.tutti.engine.state.CollectiveOperation;
import dev.tutti.engine.state.Group;
import dev.tutti.engine.state.GroupFailure;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Operation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Applies queued failures: notifies the group's other ranks, and fails the operations affected. */
public final class FailurePropagator {
  private static final int MAX_REPORTED_CONTEXTS = 1024;

  private final FailureQueue queue;
  private final FailureRegistry failures;
  private final ContextRegistry contexts;
  private final OperationRegistry operations;
  private final OperationAborter aborter;
  private final TagMatcher tagMatcher;
  private final ControlMessageSender controlSender;
  private final Consumer<Failure> jobFailureListener;

  public FailurePropagator(
      FailureQueue queue,
      FailureRegistry failures,
      ContextRegistry contexts,
      OperationRegistry operations,
      OperationAborter aborter,
      TagMatcher tagMatcher,
      ControlMessageSender controlSender,
      Consumer<Failure> jobFailureListener) {
    this.queue = queue;
    this.failures = failures;
    this.contexts = contexts;
    this.operations = operations;
    this.aborter = aborter;
    this.tagMatcher = tagMatcher;
    this.controlSender = controlSender;
    this.jobFailureListener = jobFailureListener;
  }

  /** Call it only while no step is running. */
  public void applyPendingFailures() {
    for (FailureQueue.PendingFailure next; (next = queue.pendingFailures.poll()) != null; ) {
      apply(next);
    }
  }

  /** Fails a group at once. Returns the failure that it then has, which may be an earlier one. */
  public Failure failGroupNow(Group group, Failure failure) {
    queue.failGroup(group, failure);
    applyPendingFailures();
    return group.failure == null ? failure : group.failure.failure;
  }

  /** The same at this call at the latest, which may have finished on this rank. */
  void failGroupNowAt(MatchContext context, long sequence, Failure failure) {
    queue.failGroupAt(context, sequence, failure);
    applyPendingFailures();
  }

  /** Fails a group on its other ranks only. Returns each context's first failed sequence number. */
  Map<Long, Long> notifyGroup(MatchContext context, long sequence, Failure failure) {
    Group group = context.group;
    Map<Long, Long> firstFailedSequences = findFirstUnfinishedSequences(group);
    firstFailedSequences.computeIfPresent(context.id, (_, first) -> Math.min(first, sequence));
    controlSender.sendToGroup(
        group, new ControlMessage.GroupFailed(group.id, failure, firstFailedSequences));
    return firstFailedSequences;
  }

  private void apply(FailureQueue.PendingFailure pending) {
    switch (pending) {
      case FailureQueue.LocalGroupFailure(var context, long sequence, var failure) ->
          applyGroupFailure(context.group.id, failure, notifyGroup(context, sequence, failure));
      case FailureQueue.RemoteGroupFailure(var message) ->
          applyGroupFailure(message.groupId(), message.failure(), message.firstFailedSequences());
      case FailureQueue.JobFailure(var failure) -> {
        aborter.abort(operations.listByAge(), failure);
        jobFailureListener.accept(failure);
      }
    }
  }

  private Map<Long, Long> findFirstUnfinishedSequences(Group group) {
    Map<Long, Long> sequences = new LinkedHashMap<>();
    sequences.put(group.id, group.rootContext.nextSequence);
    for (MatchContext context : contexts.findByGroup(group)) {
      if (context.nextSequence > context.firstSequence
          && sequences.size() < MAX_REPORTED_CONTEXTS) {
        sequences.put(context.id, context.nextSequence);
      }
    }
    for (Operation operation : operations.viewPending()) {
      if (operation instanceof CollectiveOperation) {
        sequences.computeIfPresent(
            operation.context.id, (_, first) -> Math.min(first, operation.sequence));
      }
    }
    return sequences;
  }

  private void applyGroupFailure(
      long groupId, Failure failure, Map<Long, Long> firstFailedSequences) {
    MatchContext rootContext = contexts.find(groupId);
    Group group = rootContext == null ? null : rootContext.group;
    GroupFailure groupFailure =
        group != null && group.failure != null
            ? group.failure
            : failures.add(groupId, failure, firstFailedSequences);
    groupFailure.merge(firstFailedSequences);
    if (group != null) {
      group.failure = groupFailure;
      List<Operation> failing = operations.listByAge();
      failing.removeIf(operation ->
          operation.context.group != group
              || (operation instanceof CollectiveOperation
                  && operation.context.permitsSequence(operation.sequence)));
      aborter.abort(failing, groupFailure.failure);
    }
    tagMatcher.discardMessages(groupId);
  }
}
