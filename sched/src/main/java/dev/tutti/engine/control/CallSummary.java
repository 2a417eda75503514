package dev.tutti.engine.control;

import dev.tutti.engine.state.MatchContext;
import java.util.Collection;
import java.util.List;

/**
 * What a diagnosis prints about one rank.
 *
 * @param pendingCalls the first few that it waits in
 * @param unmatchedMessages one line for each of the first few that no receive has matched
 * @param involvesCallback whether a pending call or its last call was made in a callback
 */
public record CallSummary(
    String lastCall,
    List<String> pendingCalls,
    List<String> unmatchedMessages,
    boolean involvesCallback) {
  private static final int MAX_UNMATCHED_LINES = 8;

  /** The last lines of a diagnosis that involves these ranks. */
  public static String formatHints(Collection<CallSummary> summaries) {
    var text = new StringBuilder();
    summaries.stream()
        .flatMap(summary -> summary.unmatchedMessages.stream())
        .limit(MAX_UNMATCHED_LINES)
        .forEach(line -> text.append("\n  ").append(line));
    if (summaries.stream().anyMatch(CallSummary::involvesCallback)) {
      text.append("\n  ").append(MatchContext.CALLBACK_RULE);
    }
    return text.toString();
  }
}
