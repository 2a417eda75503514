package dev.tutti.select;

import dev.tutti.algorithms.Catalogue;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Placement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringTokenizer;

/** A line of a table: {@code SPEC [if CONDITION [and CONDITION]...]}. */
final class SelectionRule {
  /** Includes the no-break space, which text copied from editors and web pages can contain. */
  private static final String SPACES = " \t\u00a0";

  private static final String RELATIONS = "<=>!";

  final int line;
  final String text;
  final Algorithm algorithm;
  private final List<RuleCondition> conditions = new ArrayList<>();

  SelectionRule(int line, String text) {
    List<String> words = tokenize(text);
    this.line = line;
    this.text = text;
    int end = words.contains("if") ? words.indexOf("if") : words.size();
    if (end < 3 || !words.get(1).equals("=")) {
      throw new IllegalArgumentException(
          "expected a rule, such as 'allreduce=ring if bytes > 1 MiB', but found '" + text + "'");
    }
    algorithm = Catalogue.parse(String.join(" ", words.subList(0, end)));
    for (int start = end + 1, index = start; index <= words.size(); index++) {
      if (index == words.size() || words.get(index).equals("and")) {
        conditions.add(RuleCondition.parse(words.subList(start, index), algorithm.collective()));
        start = index + 1;
      }
    }
  }

  /**
   * Splits {@code text} into lower-case tokens. A relational operator is one token, with or without
   * surrounding spaces.
   */
  static List<String> tokenize(String text) {
    List<String> words = new ArrayList<>();
    var tokens = new StringTokenizer(text.toLowerCase(Locale.ROOT), SPACES + RELATIONS, true);
    boolean inRelation = false;
    while (tokens.hasMoreTokens()) {
      String token = tokens.nextToken();
      boolean relation = RELATIONS.contains(token);
      if (!SPACES.contains(token)) {
        words.add(relation && inRelation ? words.removeLast().concat(token) : token);
      }
      inRelation = relation;
    }
    return words;
  }

  boolean matches(Call call, Placement placement) {
    for (RuleCondition condition : conditions) {
      if (!condition.matches(call, placement)) {
        return false;
      }
    }
    return true;
  }
}
