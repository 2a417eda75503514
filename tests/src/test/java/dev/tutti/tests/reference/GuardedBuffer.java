package dev.tutti.tests.reference;

import dev.tutti.data.Datatype;
import dev.tutti.data.Layout;
import dev.tutti.data.Span;
import java.util.Arrays;

/**
 * Blocks between guard elements, with the expected value of every byte.
 *
 * @param first the start of the operand span in {@code allocation}, in elements
 * @param offsets the start of each block in that span
 */
@SuppressWarnings("ArrayRecordComponent")
record GuardedBuffer(
    TestMemory allocation,
    byte[] expectedBytes,
    int first,
    int extent,
    int[] counts,
    int[] offsets) {
  private static final int GUARD_ELEMENT_COUNT = 3;

  static GuardedBuffer of(
      SpanFactory storage, Datatype type, int extent, int[] counts, int[] offsets) {
    int elementCount = extent + 2 * GUARD_ELEMENT_COUNT;
    var expectedBytes = new byte[Math.toIntExact(elementCount * type.byteSize())];
    TestMemory allocation = storage.allocateTestMemory(type, elementCount);
    return new GuardedBuffer(
        allocation, expectedBytes, GUARD_ELEMENT_COUNT, extent, counts, offsets);
  }

  Span getSpan() {
    return allocation.span().slice(first, extent);
  }

  Layout getLayout() {
    return Layout.of(counts, offsets);
  }

  /** Returns a view of one block. */
  GuardedBuffer getBlock(int i) {
    return new GuardedBuffer(
        allocation,
        expectedBytes,
        first + offsets[i],
        counts[i],
        new int[] {counts[i]},
        new int[] {0});
  }

  int getByteOffset(int block) {
    return (first + offsets[block]) * getElementBytes();
  }

  /** Copies {@code expectedBytes} to the memory. */
  void writeExpectedBytes() {
    allocation.write(expectedBytes);
  }

  /** Describes the first element that differs from {@code expectedBytes}, or returns null. */
  String describeDifference() {
    byte[] actual = allocation.read();
    int mismatchOffset = Arrays.mismatch(actual, expectedBytes);
    if (mismatchOffset < 0) {
      return null;
    }
    int size = getElementBytes();
    int start = mismatchOffset / size * size;
    return "element %d of %d is %s, not %s; counts %s, offsets %s"
        .formatted(
            mismatchOffset / size - first,
            extent,
            Arrays.toString(Arrays.copyOfRange(actual, start, start + size)),
            Arrays.toString(Arrays.copyOfRange(expectedBytes, start, start + size)),
            Arrays.toString(counts),
            Arrays.toString(offsets));
  }

  private int getElementBytes() {
    return (int) allocation.span().type().byteSize();
  }
}
