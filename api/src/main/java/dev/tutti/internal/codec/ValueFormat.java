package dev.tutti.internal.codec;

import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesOut;

/**
 * The encoding of the non-null values of one declared type. Every value takes at least one byte, so
 * the decoded size is bounded by a constant multiple of the encoded size.
 */
interface ValueFormat {
  int MAX_DEPTH = 256;

  /** {@code depth} counts the records, collections and arrays of objects around the value. */
  void write(BytesOut<?> out, Object value, int depth);

  Object read(BytesIn<?> in, int depth);

  /**
   * A hash, the same in every JVM, of the types, component names and enum constants, but not of the
   * class names. {@code recordDepth} counts the records around the value.
   */
  long hashStructure(int recordDepth);

  /** The depth of the parts of a value at {@code depth}. */
  static int incrementDepth(int depth) {
    if (depth == MAX_DEPTH) {
      throw new IllegalArgumentException(
          "a value is nested more than " + MAX_DEPTH + " deep, or contains itself");
    }
    return depth + 1;
  }

  /** Reads an element count, and throws if the remaining bytes cannot hold that many elements. */
  static int readLength(BytesIn<?> in, int minElementBytes) {
    long length = in.readStopBit();
    if (length < 0 || length > Math.min(in.readRemaining() / minElementBytes, Integer.MAX_VALUE)) {
      throw new IllegalArgumentException(
          "a length of %d does not fit the %d bytes that remain"
              .formatted(length, in.readRemaining()));
    }
    return (int) length;
  }

  static boolean readFlag(BytesIn<?> in) {
    byte flag = in.readByte();
    if (flag != 0 && flag != 1) {
      throw new IllegalArgumentException("a boolean or presence flag is " + flag + ", not 0 or 1");
    }
    return flag == 1;
  }

  static void writeFlag(BytesOut<?> out, boolean flag) {
    out.writeByte((byte) (flag ? 1 : 0));
  }
}
