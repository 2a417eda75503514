package dev.tutti.engine.protocol;

import dev.tutti.engine.call.Failure;
import dev.tutti.engine.state.CollectiveOperation;
import dev.tutti.engine.state.GroupFailure;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Operation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The failures that this rank knows of: the job's, and those of groups. */
public final class FailureRegistry {
  private static final int MAX_GROUP_FAILURES = 4096;

  /** By group id; a group may fail before this rank has created it, or after it has dropped it. */
  private final LinkedHashMap<Long, GroupFailure> groupFailures = new LinkedHashMap<>();

  private @Nullable Failure jobFailure;

  public @Nullable Failure getJobFailure() {
    return jobFailure;
  }

  public void setJobFailure(Failure failure) {
    jobFailure = failure;
  }

  /** Records a group's failure unless it has one, and returns the one that it has. */
  public GroupFailure add(long groupId, Failure failure, Map<Long, Long> firstFailedSequences) {
    if (groupFailures.size() == MAX_GROUP_FAILURES) {
      groupFailures.pollFirstEntry();
    }
    return groupFailures.computeIfAbsent(
        groupId, _ -> new GroupFailure(failure, firstFailedSequences));
  }

  public @Nullable GroupFailure find(long groupId) {
    return groupFailures.get(groupId);
  }

  public boolean hasGroupFailure() {
    return !groupFailures.isEmpty();
  }

  /** The failure that prevents {@code operation} from starting, or null. */
  public @Nullable Failure findStartFailure(Operation operation) {
    MatchContext context = operation.context;
    GroupFailure groupFailure = context.group.failure;
    if (jobFailure != null || groupFailure == null) {
      return jobFailure;
    }
    return operation instanceof CollectiveOperation && context.permitsSequence(context.nextSequence)
        ? null
        : groupFailure.failure;
  }

  /** The ids of the groups whose failure a program has read. */
  public List<Long> listReadFailureIds() {
    return groupFailures.entrySet().stream()
        .filter(entry -> entry.getValue().failure.isRead())
        .map(Map.Entry::getKey)
        .toList();
  }

  /** The earliest group failure that no rank's program has read, or null. */
  public @Nullable Failure findUnreadFailure() {
    return groupFailures.values().stream()
        .map(groupFailure -> groupFailure.failure)
        .filter(failure -> !failure.isRead())
        .findFirst()
        .orElse(null);
  }
}
