package dev.tutti.data;

import dev.tutti.data.Datatype.ComponentKind;
import dev.tutti.kernel.ScalarType;

/**
 * Datatypes as the numbers that message headers carry. Unlike a hash, a code can be decoded, so a
 * mismatch names the sender's type.
 *
 * <p>From the lowest bit, a code holds the form plus one, the scalar, the size of a component and
 * the component count. A type too large for that has its fingerprint in the last two fields, and
 * the sign bit set. No code is 0.
 */
final class TypeCodes {
  private static final int COMPONENT_BITS = ScalarType.TYPE_CODE_BITS;

  private static final int FORM_BITS = 2;
  private static final int SIZE_BITS = 25;
  private static final int COUNT_SHIFT = COMPONENT_BITS + SIZE_BITS;

  private TypeCodes() {}

  /** Ignores {@code times(n)} and the size of opaque records, which do not change any value. */
  static int encodeComponent(Datatype type) {
    return (type.form().ordinal() + 1) | type.scalar().ordinal() << FORM_BITS;
  }

  static long encodeType(Datatype type) {
    long componentBytes = type.byteSize() / type.components();
    boolean fits = componentBytes < 1L << SIZE_BITS && type.components() < 1L << Integer.SIZE;
    return encodeComponent(type)
        | (fits
            ? componentBytes << COMPONENT_BITS | type.components() << COUNT_SHIFT
            : Long.MIN_VALUE | type.fingerprint() << COMPONENT_BITS);
  }

  /** The name of the type or component that {@code code} stands for. Any code is accepted. */
  static String describeCode(long code) {
    int formIndex = (int) extractBits(code, 0, FORM_BITS) - 1;
    int scalarIndex = (int) extractBits(code, FORM_BITS, COMPONENT_BITS - FORM_BITS);
    if (formIndex < 0 || scalarIndex >= ScalarType.values().length) {
      return "an unknown type";
    }
    long componentBytes = code < 0 ? 0 : extractBits(code, COMPONENT_BITS, SIZE_BITS);
    long componentCount = code < 0 ? 0 : code >>> COUNT_SHIFT;
    String name =
        Datatype.formatName(
            ComponentKind.values()[formIndex],
            ScalarType.values()[scalarIndex],
            componentBytes == 0 ? "n" : Long.toString(componentBytes),
            Math.max(componentCount, 1));
    return code < 0 ? name + "×n" : name;
  }

  /** The size of an element of the type that {@code code} stands for, or 0 if it holds none. */
  static long decodeByteSize(long code) {
    return code < 0 ? 0 : extractBits(code, COMPONENT_BITS, SIZE_BITS) * (code >>> COUNT_SHIFT);
  }

  private static long extractBits(long code, int shift, int bitCount) {
    return (code >>> shift) & ((1L << bitCount) - 1);
  }
}
