package dev.tutti.select;

import java.util.Locale;

/** Parses and formats byte counts such as 8, 100 B, 64K and 16 MiB. */
public final class ByteSize {
  private static final String[] UNITS = {"B", "KiB", "MiB", "GiB"};

  private ByteSize() {}

  /** Rejects KB, MB and GB, which are ambiguous between powers of 1000 and of 1024. */
  public static long parse(String text) {
    String size = text.strip();
    int digits = 0;
    while (digits < size.length() && Character.isDigit(size.charAt(digits))) {
      digits++;
    }
    String unit = size.substring(digits).strip().toUpperCase(Locale.ROOT);
    // At most 15 digits, less three per power of 1024, cannot overflow a long.
    for (int power = 0; power < UNITS.length && digits > 0 && digits <= 15 - 3 * power; power++) {
      String name = UNITS[power];
      if (unit.isEmpty() || unit.equalsIgnoreCase(name) || unit.equals(name.substring(0, 1))) {
        return Long.parseLong(size, 0, digits, 10) << (10 * power);
      }
    }
    throw new IllegalArgumentException(
        "'" + size + "' is not a size: a whole number of B, KiB, MiB or GiB, under a petabyte");
  }

  /** Formats {@code bytes} in the largest unit that represents it exactly. */
  public static String format(long bytes) {
    int power = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, UNITS.length - 1);
    return (bytes >> (10 * power)) + " " + UNITS[power];
  }
}
