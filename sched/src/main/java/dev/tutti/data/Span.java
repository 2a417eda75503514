package dev.tutti.data;

import dev.tutti.data.Datatype.ComponentKind;
import dev.tutti.kernel.TypeConverter;
import dev.tutti.memory.MemoryOps;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.Overlaps;
import dev.tutti.memory.StorageType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * A typed view of memory, never a copy. Counts and offsets are in elements.
 *
 * <p>The {@code select} methods, {@link #concat(List)} and {@link #of(double[][])} create spans
 * whose elements are not adjacent in memory. Every call accepts them. Their elements are numbered
 * in the order given, and all methods count in those elements. An output must not have an element
 * twice.
 *
 * <p>The caller owns the memory. From a call until its future completes, the caller must not write
 * a span that the call reads, nor access one that it writes.
 */
public final class Span {
  private final MemoryRegion memory;
  private final Datatype type;
  private final long count;

  private Span(MemoryRegion memory, Datatype type, long count) {
    this.memory = memory;
    this.type = type;
    this.count = count;
  }

  /** The array as INT8. */
  public static Span of(byte[] array) {
    return ofArray(array, StorageType.BYTES, Datatype.INT8, array.length);
  }

  /** The array as INT32. */
  public static Span of(int[] array) {
    return ofArray(array, StorageType.INTS, Datatype.INT32, array.length);
  }

  /** The array as INT64. */
  public static Span of(long[] array) {
    return ofArray(array, StorageType.LONGS, Datatype.INT64, array.length);
  }

  /** The array as FLOAT32. */
  public static Span of(float[] array) {
    return ofArray(array, StorageType.FLOATS, Datatype.FLOAT32, array.length);
  }

  /** The array as FLOAT64. */
  public static Span of(double[] array) {
    return ofArray(array, StorageType.DOUBLES, Datatype.FLOAT64, array.length);
  }

  /** The array as {@code type}, which is explicit since a {@code short} may hold a 16-bit float. */
  public static Span of(short[] array, Datatype type) {
    return ofArray(array, StorageType.SHORTS, Datatype.INT16, array.length).as(type);
  }

  /**
   * The segment as {@code type}, in native byte order and at any alignment. To be used in an
   * operation it must be accessible from all threads, so not from {@code Arena.ofConfined()}.
   */
  public static Span of(MemorySegment segment, Datatype type) {
    return over(MemoryRegion.of(segment), type);
  }

  /**
   * The buffer, from its position to its limit, as {@code type}. The span does not follow later
   * changes to either, and operations do not move them.
   *
   * @throws IllegalArgumentException if the numbers of {@code type} are wider than a byte, and the
   *     buffer is not in native byte order
   */
  public static Span of(ByteBuffer buffer, Datatype type) {
    return ofBuffer(buffer, buffer.order(), type);
  }

  /** The buffer as {@code type}, such as FLOAT16; see {@link #of(ByteBuffer, Datatype)}. */
  public static Span of(ShortBuffer buffer, Datatype type) {
    return ofBuffer(buffer, buffer.order(), type);
  }

  /** The buffer as UINT16; see {@link #of(ByteBuffer, Datatype)}. */
  public static Span of(CharBuffer buffer) {
    return ofBuffer(buffer, buffer.order(), Datatype.UINT16);
  }

  /** The buffer as INT16; see {@link #of(ByteBuffer, Datatype)}. */
  public static Span of(ShortBuffer buffer) {
    return ofBuffer(buffer, buffer.order(), Datatype.INT16);
  }

  /** The buffer as INT32; see {@link #of(ByteBuffer, Datatype)}. */
  public static Span of(IntBuffer buffer) {
    return ofBuffer(buffer, buffer.order(), Datatype.INT32);
  }

  /** The buffer as INT64; see {@link #of(ByteBuffer, Datatype)}. */
  public static Span of(LongBuffer buffer) {
    return ofBuffer(buffer, buffer.order(), Datatype.INT64);
  }

  /** The buffer as FLOAT32; see {@link #of(ByteBuffer, Datatype)}. */
  public static Span of(FloatBuffer buffer) {
    return ofBuffer(buffer, buffer.order(), Datatype.FLOAT32);
  }

  /** The buffer as FLOAT64; see {@link #of(ByteBuffer, Datatype)}. */
  public static Span of(DoubleBuffer buffer) {
    return ofBuffer(buffer, buffer.order(), Datatype.FLOAT64);
  }

  /**
   * The rows as FLOAT64, end to end. They may differ in length. The span keeps the current rows,
   * and does not follow later assignments to {@code rows[i]}.
   */
  public static Span of(double[][] rows) {
    return ofRows(rows, Datatype.FLOAT64);
  }

  /** The rows as FLOAT32, end to end; see {@link #of(double[][])}. */
  public static Span of(float[][] rows) {
    return ofRows(rows, Datatype.FLOAT32);
  }

  /** The rows as INT64, end to end; see {@link #of(double[][])}. */
  public static Span of(long[][] rows) {
    return ofRows(rows, Datatype.INT64);
  }

  /** The rows as INT32, end to end; see {@link #of(double[][])}. */
  public static Span of(int[][] rows) {
    return ofRows(rows, Datatype.INT32);
  }

  /** The rows as INT8, end to end; see {@link #of(double[][])}. */
  public static Span of(byte[][] rows) {
    return ofRows(rows, Datatype.INT8);
  }

  /** The rows as {@code type}, such as FLOAT16, end to end; see {@link #of(double[][])}. */
  public static Span of(short[][] rows, Datatype type) {
    return ofRows(rows, Datatype.INT16).as(type);
  }

  /** See {@link #concat(List)}. */
  public static Span concat(Span... spans) {
    return concat(Arrays.asList(Selections.requireNonNull(spans, "spans")));
  }

  /**
   * The spans end to end. There must be at least one, and all must have the same type. Heap and
   * native memory may be mixed.
   */
  public static Span concat(List<Span> spans) {
    return over(Selections.concat(spans), spans.getFirst().type);
  }

  /** That memory as that type. */
  static Span over(MemoryRegion memory, Datatype type) {
    long count = memory.bytes() / type.byteSize();
    if (count * type.byteSize() != memory.bytes()) {
      throw new IllegalArgumentException(
          "%d bytes are not a whole number of elements of type %s, which have %d each"
              .formatted(memory.bytes(), type, type.byteSize()));
    }
    return new Span(memory, type, count);
  }

  private static Span ofBuffer(Buffer buffer, ByteOrder order, Datatype type) {
    if (order != ByteOrder.nativeOrder() && type.hasByteOrder()) {
      throw new IllegalArgumentException(
          ("buffer has byte order %s, but %s needs the native order, %s: call"
                  + " order(ByteOrder.nativeOrder()) on the ByteBuffer before filling it or"
                  + " creating a view, and again after slice(), duplicate() or asReadOnlyBuffer()")
              .formatted(order, type, ByteOrder.nativeOrder()));
    }
    return of(MemorySegment.ofBuffer(buffer), type);
  }

  private static Span ofRows(Object[] rows, Datatype type) {
    return over(Selections.concatRows(rows, type), type);
  }

  private static Span ofArray(Object array, StorageType storage, Datatype type, int length) {
    long bytes = length * type.byteSize();
    return new Span(
        new MemoryRegion(array, storage.baseOffset(), bytes, null, false), type, length);
  }

  /** Reinterprets the same bytes as {@code type}, with the corresponding element count. */
  public Span as(Datatype type) {
    return type == this.type ? this : over(memory, type);
  }

  /** Returns a view of {@code count} elements, starting at index {@code first}. */
  public Span slice(long first, long count) {
    if (first < 0 || count < 0 || count > this.count - first) {
      throw new IllegalArgumentException(
          "a slice with first %d and count %d is out of bounds for %s"
              .formatted(first, count, this));
    }
    return new Span(memory.slice(first * type.byteSize(), count * type.byteSize()), type, count);
  }

  /**
   * Returns a view of {@code blockCount} blocks of {@code blockLength} elements that start {@code
   * stride} elements apart, from element 0, like {@code MPI_Type_vector}. If {@code stride} is less
   * than {@code blockLength}, the view repeats elements, and can only be an input.
   *
   * @throws IllegalArgumentException if an argument is negative, or a block leaves this span
   */
  public Span selectStrided(long blockCount, long blockLength, long stride) {
    return over(Selections.selectStrided(this, blockCount, blockLength, stride), type);
  }

  /**
   * Returns a view of a box of the row-major array that starts at element 0, in row-major order,
   * like {@code MPI_Type_create_subarray}. The arguments have one entry for each axis.
   *
   * @param shape the size of the array
   * @param first the coordinates of the box's first element
   * @param count the size of the box
   * @throws IllegalArgumentException if the box leaves the array, or the array leaves this span
   */
  public Span selectBox(long[] shape, long[] first, long[] count) {
    return over(Selections.selectBox(this, shape, first, count), type);
  }

  /**
   * Returns a view of the elements at {@code indices}, in that order. The array is copied. If it
   * has an index twice, the view can only be an input.
   *
   * @throws IllegalArgumentException if an index is outside this span
   */
  public Span selectIndices(int[] indices) {
    return over(Selections.selectIndices(this, indices), type);
  }

  /**
   * Copies the values of {@code source} to this span, converting them to its type. Both must have
   * the same value count. The copy runs on the calling thread.
   *
   * <p>Conversion to a floating-point type rounds to nearest, once. Conversion between integer
   * types wraps, like a cast. Conversion from a floating-point type to an integer type truncates
   * and saturates, and NaN gives 0. Located values and opaque records are copied only to their own
   * type. Spans of the same type may overlap; others must be disjoint or cover identical bytes.
   */
  public void copyFrom(Span source) {
    memory.requireOpen("the span", true);
    source.memory.requireOpen("source", false);
    Overlaps.requireNoRepeats(memory, type.byteSize(), "the span", this);
    if (!type.equals(source.type) || count != source.count) {
      requireConvertible(source);
      TypeConverter.getConverter(type.scalar(), source.type.scalar())
          .convert(memory, source.memory);
    } else if (!memory.overlaps(source.memory)) {
      MemoryOps.copy(memory, 0, source.memory, 0, memory.bytes());
    } else if (isContiguous() && source.isContiguous()) {
      segment().copyFrom(source.segment());
    } else {
      copyThroughBuffer(source);
    }
  }

  /** Overlapping views may permute elements, so no order of copying is safe. */
  private void copyThroughBuffer(Span source) {
    try (Arena arena = Arena.ofConfined()) {
      var buffer = MemoryRegion.ofAddress(arena.allocate(memory.bytes()).address(), memory.bytes());
      MemoryOps.copy(buffer, 0, source.memory, 0, memory.bytes());
      MemoryOps.copy(memory, 0, buffer, 0, memory.bytes());
    }
  }

  private void requireConvertible(Span source) {
    String reason = null;
    if (count * type.components() != source.count * source.type.components()) {
      reason = "their value counts differ";
    } else if (type.form() != ComponentKind.NUMBER || source.type.form() != ComponentKind.NUMBER) {
      reason = "only numeric types can be converted";
    } else if (memory.overlaps(source.memory)
        && !(memory.startsAt(source.memory, 0) && memory.bytes() == source.memory.bytes())) {
      reason = "they overlap";
    }
    if (reason != null) {
      throw new IllegalArgumentException(
          "cannot copy source %s to %s: %s".formatted(source, this, reason));
    }
  }

  public long count() {
    return count;
  }

  public Datatype type() {
    return type;
  }

  /**
   * Whether its elements are adjacent in memory and in order, so that it has a {@link #segment}.
   */
  public boolean isContiguous() {
    return memory.isContiguous();
  }

  /**
   * Returns a segment that views exactly this span's bytes.
   *
   * @throws IllegalStateException unless the span {@link #isContiguous}
   */
  public MemorySegment segment() {
    if (!isContiguous()) {
      throw new IllegalStateException(
          this
              + " is not contiguous, so it has no segment: use copyFrom, or the segment of the span that it was selected from");
    }
    return memory.asSegment();
  }

  /** This span's bytes as the engine takes them. */
  MemoryRegion memory() {
    return memory;
  }

  @Override
  public String toString() {
    return type + "[" + count + "]";
  }
}
