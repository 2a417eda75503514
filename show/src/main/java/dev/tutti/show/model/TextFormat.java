package dev.tutti.show.model;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.regex.Pattern;

/** Formats quantities, and escapes user-supplied names. */
public final class TextFormat {
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cs}\\uFFFE\\uFFFF]");

  private TextFormat() {}

  static String formatBytes(long bytes) {
    return formatScaled((double) bytes, 1024, "B", "KiB", "MiB", "GiB", "TiB");
  }

  public static String formatDuration(double nanos) {
    return formatScaled(nanos, 1000, "ns", "µs", "ms", "s");
  }

  /** Formats a share from 0 to 1. */
  public static String formatPercentage(double share) {
    return share < 0.005 ? "less than 1%" : Math.round(100 * share) + "%";
  }

  public static String formatCount(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  /** Replaces control characters, and others that are invalid in XML, with spaces. */
  public static String replaceUnprintable(String text) {
    return UNPRINTABLE.matcher(text).replaceAll(" ");
  }

  /** Escapes {@code text} for use as the content of an HTML or XML element. */
  public static String escapeMarkup(String text) {
    return replaceUnprintable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }

  private static String formatScaled(double value, int base, String... units) {
    int unit = 0;
    double number = value;
    for (; number >= base && unit < units.length - 1; unit++) {
      number /= base;
    }
    var rounded =
        number >= 1000
            ? BigDecimal.valueOf(Math.round(number))
            : new BigDecimal(number, new MathContext(3));
    return rounded.stripTrailingZeros().toPlainString() + " " + units[unit];
  }
}
