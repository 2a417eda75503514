package dev.tutti.select;

import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Placement;
import java.util.List;

/** The condition that a call attribute is within an inclusive range. */
record RuleCondition(CallAttribute parseAttribute, long minimum, long maximum) {
  boolean matches(Call call, Placement placement) {
    long value = parseAttribute.evaluate(call, placement);
    return minimum <= value && value <= maximum;
  }

  /** Parses the tokens of {@code [not] ATTRIBUTE} or {@code ATTRIBUTE RELATION NUMBER [UNIT]}. */
  static RuleCondition parse(List<String> tokens, Collective collective) {
    boolean negated = !tokens.isEmpty() && tokens.getFirst().equals("not");
    List<String> rest = tokens.subList(negated ? 1 : 0, tokens.size());
    if (rest.isEmpty()) {
      throw new IllegalArgumentException("a condition is missing");
    }
    CallAttribute attribute = parseAttribute(rest.getFirst(), collective);
    if (!attribute.isNumeric() && rest.size() == 1) {
      return negated ? new RuleCondition(attribute, 0, 0) : new RuleCondition(attribute, 1, 1);
    }
    if (!attribute.isNumeric() || negated || rest.size() < 3 || rest.size() > 4) {
      throw new IllegalArgumentException(
          "'%s' is not a condition; expected a form such as '%s', with 'and' between conditions"
              .formatted(
                  String.join(" ", tokens),
                  attribute.isNumeric() ? attribute + " <= 64" : "not " + attribute));
    }
    long bound = parseBound(attribute, String.join(" ", rest.subList(2, rest.size())));
    return switch (rest.get(1)) {
      case "<" -> new RuleCondition(attribute, 0, bound - 1);
      case "<=" -> new RuleCondition(attribute, 0, bound);
      case "=", "==" -> new RuleCondition(attribute, bound, bound);
      case ">=" -> new RuleCondition(attribute, bound, Long.MAX_VALUE);
      case ">" -> new RuleCondition(attribute, bound + 1, Long.MAX_VALUE);
      default ->
          throw new IllegalArgumentException(
              "'%s' is not one of < <= = >= >".formatted(rest.get(1)));
    };
  }

  private static CallAttribute parseAttribute(String token, Collective collective) {
    for (CallAttribute attribute : CallAttribute.values()) {
      if (!attribute.toString().equals(token)) {
        continue;
      }
      if (!attribute.isKnownOnAllRanks(collective)) {
        throw new IllegalArgumentException(
            "a rule for %s cannot ask about '%s', which such a call lacks on some or all ranks"
                .formatted(collective, attribute));
      }
      return attribute;
    }
    throw new IllegalArgumentException(
        "'%s' is unknown; a rule can ask about %s"
            .formatted(token, List.of(CallAttribute.values())));
  }

  private static long parseBound(CallAttribute attribute, String text) {
    if (attribute == CallAttribute.BYTES || attribute == CallAttribute.TOTAL_BYTES) {
      return ByteSize.parse(text);
    }
    try {
      return Integer.toUnsignedLong(Integer.parseUnsignedInt(text));
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException("'" + text + "' is not a number of " + attribute, e);
    }
  }
}
