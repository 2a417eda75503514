package dev.tutti;

import dev.tutti.internal.codec.DerivedCodec;
import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesOut;

/**
 * Serializes objects to Chronicle Bytes and back. An object may have any size.
 *
 * <p>A codec may be called on any thread. The bytes that it is given belong to Tutti, and are valid
 * only during the call. If it throws, or reads more or fewer bytes than were written, the operation
 * fails. The built-in codecs support nulls, and your own codec may delegate to them.
 *
 * <p>If both the sender and the receiver use a built-in codec, their types must have the same
 * structure: the same component names, types and enum constants in the same order, under any class
 * names. Otherwise the operation fails with a mismatch. Your own codec pairs with any other.
 */
public interface Codec<T> {
  Codec<String> STRING = DerivedCodec.of(String.class);
  Codec<Boolean> BOOLEAN = DerivedCodec.of(Boolean.class);
  Codec<Integer> INTEGER = DerivedCodec.of(Integer.class);
  Codec<Long> LONG = DerivedCodec.of(Long.class);
  Codec<Double> DOUBLE = DerivedCodec.of(Double.class);
  Codec<byte[]> BYTES = DerivedCodec.of(byte[].class);
  Codec<int[]> INTS = DerivedCodec.of(int[].class);
  Codec<long[]> LONGS = DerivedCodec.of(long[].class);
  Codec<float[]> FLOATS = DerivedCodec.of(float[].class);
  Codec<double[]> DOUBLES = DerivedCodec.of(double[].class);

  /**
   * A codec for a record, public or not. Its components may be primitives and their boxes, strings,
   * enums, and arrays, {@code List}s, {@code Set}s, {@code Map}s, {@code Optional}s and records of
   * these, this record included, nested up to 256 deep. Records are rebuilt by their canonical
   * constructors, so their checks run. Sets and maps keep their iteration order.
   *
   * @throws IllegalArgumentException naming a component of any other type
   */
  static <R extends Record> Codec<R> ofRecord(Class<R> type) {
    return DerivedCodec.of(type);
  }

  /** Appends {@code value} to {@code out}. */
  void write(BytesOut<?> out, T value);

  /**
   * Reads exactly the bytes that {@link #write} appended. Check a length against {@code
   * in.readRemaining()} before allocating memory for it.
   */
  T read(BytesIn<?> in);
}
