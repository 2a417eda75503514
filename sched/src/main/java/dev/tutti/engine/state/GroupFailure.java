package dev.tutti.engine.state;

import dev.tutti.engine.call.Failure;
import java.util.HashMap;
import java.util.Map;

/**
 * The failure of a group.
 *
 * <p>It travels as a control message, which may overtake frames. So it carries, for each context,
 * the first sequence number that the failing rank had not finished. Earlier calls may still finish,
 * and the rest fail.
 */
public final class GroupFailure {
  public final Failure failure;

  private final Map<Long, Long> firstFailedSequences;

  public GroupFailure(Failure failure, Map<Long, Long> firstFailedSequences) {
    this.failure = failure;
    this.firstFailedSequences = new HashMap<>(firstFailedSequences);
  }

  long getFirstFailedSequence(long contextId) {
    return firstFailedSequences.getOrDefault(contextId, Long.MIN_VALUE);
  }

  public void merge(Map<Long, Long> others) {
    firstFailedSequences.replaceAll(
        (id, sequence) -> Math.min(sequence, others.getOrDefault(id, Long.MIN_VALUE)));
  }
}
