package dev.tutti.select;

import dev.tutti.dsl.Algorithm;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The algorithm selected for a call, and the rules that led to it. */
public final class SelectionResult {
  /** A rule that matched the call; {@code skipReason} is null if the rule was selected. */
  record RuleMatch(SelectionTable table, SelectionRule rule, @Nullable String skipReason) {}

  private final Algorithm algorithm;
  private final List<RuleMatch> matches;

  /** A forced algorithm has no matches. */
  SelectionResult(Algorithm algorithm, List<RuleMatch> matches) {
    this.algorithm = algorithm;
    this.matches = matches;
  }

  public Algorithm algorithm() {
    return algorithm;
  }

  /** Returns the SPEC with all parameter values; it is equal on ranks that made the same choice. */
  public String spec() {
    return algorithm.spec();
  }

  /** Describes the selected rule, followed by one line for each matching rule that was skipped. */
  public String reason() {
    var lines = new StringJoiner("\n").setEmptyValue("forced");
    for (RuleMatch match : matches.reversed()) {
      String rule =
          "table "
              + match.table.name()
              + ", line "
              + match.rule.line
              + ": "
              + match.rule.text.replaceAll("\\s+", " ");
      lines.add(
          match.skipReason == null
              ? rule
              : "passed over " + rule + " (it " + match.skipReason + ")");
    }
    return lines.toString();
  }

  @Override
  public String toString() {
    return spec() + "\n" + reason().indent(2).stripTrailing();
  }
}
