package dev.tutti.show.model;

import java.util.List;
import java.util.Locale;

/**
 * A group of step kinds that share a color. The colors are from the Okabe–Ito palette, which is
 * distinguishable with every common form of color blindness.
 */
public enum StepCategory {
  SEND("send", "#56b4e9", '>', "send", "multicast"),
  RECEIVE("receive", "#009e73", '<', "receive"),
  REDUCE("reduce", "#e69f00", '+', "reduce", "receive+reduce", "unpack+reduce"),
  COPY("copy or pack", "#cc79a7", '=', "copy", "pack", "unpack"),
  JOIN("sink or fence", "#6b7280", '|', "join", "sink", "selective sink", "fence"),
  OPERATION("operation", "#56b4e9", '#', "operation");

  public final String label;
  public final String color;
  public final char symbol;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  public final List<String> kinds;

  StepCategory(String label, String color, char symbol, String... kinds) {
    this.label = label;
    this.color = color;
    this.symbol = symbol;
    this.kinds = List.of(kinds);
  }

  static StepCategory of(String kind) {
    for (StepCategory category : values()) {
      if (category.kinds.contains(kind)) {
        return category;
      }
    }
    throw new IllegalArgumentException("unknown step kind: " + kind);
  }

  public String cssClass() {
    return name().toLowerCase(Locale.ROOT);
  }
}
