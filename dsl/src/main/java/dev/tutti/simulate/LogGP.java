package dev.tutti.simulate;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.StringJoiner;

/**
 * The parameters of the LogGP model, extended with three per-byte processor costs. All are in
 * nanoseconds. Without contention, a message of s bytes takes o + L + s max(G, O) + o.
 *
 * @param latency L: the time that a byte takes from one rank to another
 * @param overhead o: the processor time to send or receive a message
 * @param gap g: the minimum gap between two messages on a link
 * @param gapPerByte G: the link time per byte
 * @param overheadPerByte O: the processor time per byte at either end; 0 in plain LogGP
 * @param copyPerByte the processor time to copy or pack a byte
 * @param reducePerByte the processor time to reduce a byte
 */
public record LogGP(
    double latency,
    double overhead,
    double gap,
    double gapPerByte,
    double overheadPerByte,
    double copyPerByte,
    double reducePerByte) {
  private static final List<String> KEYS = List.of("L", "o", "g", "G", "O", "copy", "reduce");

  /** Approximate values for ranks that communicate through shared memory. */
  public static final LogGP SHARED_MEMORY = new LogGP(150, 100, 100, 0.1, 0.07, 0.03, 0.04);

  public LogGP {
    double[] values = {
      latency, overhead, gap, gapPerByte, overheadPerByte, copyPerByte, reducePerByte
    };
    for (int i = 0; i < values.length; i++) {
      if (!(values[i] >= 0 && values[i] <= 1e12)) {
        throw new IllegalArgumentException(
            KEYS.get(i) + " must be from 0 to 1e12 ns, not " + values[i]);
      }
    }
  }

  /**
   * Returns a copy with the parameters in {@code settings}, such as {@code L=1500,G=0.08}. Keys are
   * case-sensitive.
   */
  public LogGP with(String settings) {
    double[] values = values();
    for (String setting : settings.split(",", -1)) {
      String[] parts = setting.split("=", 2);
      int index = KEYS.indexOf(parts[0].strip());
      try {
        if (index < 0 || parts.length < 2) {
          throw new NumberFormatException();
        }
        values[index] = Double.parseDouble(parts[1]);
      } catch (NumberFormatException e) {
        throw new IllegalArgumentException(
            "'%s' is not KEY=NANOSECONDS, with a key from %s".formatted(setting, KEYS), e);
      }
    }
    return new LogGP(values[0], values[1], values[2], values[3], values[4], values[5], values[6]);
  }

  /** Formats the parameters for {@link #with}, to three significant digits. */
  @Override
  public String toString() {
    var text = new StringJoiner(",");
    double[] values = values();
    for (int i = 0; i < values.length; i++) {
      var rounded = new BigDecimal(values[i], new MathContext(3)).stripTrailingZeros();
      text.add(KEYS.get(i) + "=" + rounded.toPlainString());
    }
    return text.toString();
  }

  private double[] values() {
    return new double[] {
      latency, overhead, gap, gapPerByte, overheadPerByte, copyPerByte, reducePerByte
    };
  }
}
