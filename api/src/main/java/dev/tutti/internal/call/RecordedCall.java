package dev.tutti.internal.call;

import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.data.access.DataAccess;
import dev.tutti.dsl.Collective;
import dev.tutti.memory.MemoryRegion;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A call of a batch: its arguments, so that a repetition is recognized, and their binding. */
record RecordedCall(
    Collective collective,
    @Nullable Span in,
    @Nullable Layout from,
    @Nullable Span out,
    @Nullable Layout to,
    @Nullable Op op,
    int root,
    BoundCall boundCall) {
  /** Whether binding these arguments would succeed, and give the same result. */
  @SuppressWarnings("ReferenceEquality") // An equal op that is another object is only bound again.
  boolean hasArguments(
      Collective otherCollective,
      @Nullable Span otherIn,
      @Nullable Layout otherFrom,
      @Nullable Span otherOut,
      @Nullable Layout otherTo,
      @Nullable Op otherOp,
      int otherRoot) {
    return collective == otherCollective
        && op == otherOp
        && root == otherRoot
        && isSameOpenSpan(out, otherOut)
        && ((in == out && otherIn == otherOut) || isSameOpenSpan(in, otherIn))
        && Objects.equals(from, otherFrom)
        && Objects.equals(to, otherTo);
  }

  // Equal segments may differ in their arena, and in whether they are read-only.
  @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"})
  private static boolean isSameOpenSpan(@Nullable Span recorded, @Nullable Span span) {
    if (recorded == span) {
      return span == null || !DataAccess.getMemory(span).isClosed();
    }
    if (recorded == null || span == null) {
      return false;
    }
    MemoryRegion recordedMemory = DataAccess.getMemory(recorded);
    MemoryRegion memory = DataAccess.getMemory(span);
    return recordedMemory.base() == memory.base()
        && recordedMemory.address() == memory.address()
        && recordedMemory.bytes() == memory.bytes()
        && recordedMemory.segment() == memory.segment()
        && recordedMemory.checked() == memory.checked()
        && recorded.type() == span.type()
        && !memory.isClosed();
  }
}
