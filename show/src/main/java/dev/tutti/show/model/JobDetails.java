package dev.tutti.show.model;

import dev.tutti.show.model.Drawing.DrawingFinding;
import dev.tutti.verify.StepId;
import dev.tutti.verify.model.RankRanges;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the overview of a job has besides its timeline. Times are in nanoseconds. The component
 * names are part of the JSON format.
 *
 * @param hosts the host of each rank; "" if it is unknown
 * @param shapes drawings without times, which operations with equal schedules share
 * @param waits the wait-for graph at the end of the trace; empty if no call was pending
 * @param unmatched the first of {@code unmatchedCount} messages that no receive has matched
 */
public record JobDetails(
    List<String> hosts,
    List<OperationSummary> operations,
    List<Drawing> shapes,
    List<WaitGroup> waits,
    List<UnmatchedMessage> unmatched,
    long unmatchedCount) {
  /**
   * One operation of all ranks.
   *
   * @param context such as "communicator world, call 42"
   * @param site the source line of the call, if it is known
   * @param waits the ranks that were waited for longest, in descending order
   * @param steps null if the picture has no capacity for them
   */
  public record OperationSummary(
      int number,
      String call,
      String context,
      @Nullable String site,
      long start,
      long duration,
      long bytes,
      List<RankWait> waits,
      @Nullable DrawingFinding finding,
      List<String> notes,
      @Nullable OperationSteps steps) {}

  /** The other ranks spent {@code share} of an operation, from 0 to 1, waiting for {@code rank}. */
  public record RankWait(int rank, double share) {}

  /**
   * The times that complete {@code shapes.get(shape)}.
   *
   * @param times per rank that started the operation: the rank, its start time, and the start and
   *     end of each step, from the start of the operation; -1 for an event that did not occur
   */
  public record OperationSteps(int shape, List<long[]> times, List<StepId> criticalPath) {}

  /** A call as some ranks made it. */
  public record TracedCall(int operation, String call, @Nullable String site) {
    public String format() {
      return "#" + operation + " " + call + (site == null ? "" : " at " + site);
    }
  }

  /**
   * A vertex of the wait-for graph: ranks that wait in the same calls, or that are in no call.
   *
   * @param calls the oldest of {@code pendingCount} calls; if none is pending, the last call
   * @param awaited the ranks that it waits for
   * @param awaitsAnyRank whether a receive from any rank is pending
   * @param successors the indices of the other groups that contain awaited ranks
   */
  public record WaitGroup(
      List<Integer> ranks,
      List<TracedCall> calls,
      int pendingCount,
      List<Integer> awaited,
      boolean awaitsAnyRank,
      List<Integer> successors,
      boolean inCycle) {
    public String format() {
      String subject = RankRanges.format(ranks);
      boolean isSingular = ranks.size() == 1;
      String callList = calls.stream().map(TracedCall::format).collect(Collectors.joining(", "));
      if (pendingCount == 0) {
        return subject
            + (isSingular ? " is" : " are")
            + " in no recorded call"
            + (calls.isEmpty() ? "" : "; the last was " + callList);
      }
      String target =
          awaited.isEmpty()
              ? awaitsAnyRank ? " for any rank" : ""
              : " for " + RankRanges.format(awaited) + (awaitsAnyRank ? " or any rank" : "");
      return subject
          + (isSingular ? " waits" : " wait")
          + target
          + " in "
          + callList
          + (pendingCount > calls.size() ? " and " + (pendingCount - calls.size()) + " more" : "")
          + (inCycle ? " (in a cycle)" : "");
    }
  }

  /** A message that was sent by {@code call}, and that no receive has matched. */
  public record UnmatchedMessage(int from, int to, long bytes, TracedCall call) {
    public String format() {
      return "%s from rank %d to rank %d, sent by %s"
          .formatted(TextFormat.formatBytes(bytes), from, to, call.format());
    }
  }
}
