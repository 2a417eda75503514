package dev.tutti.data;

import static dev.tutti.data.Datatype.FLOAT32;
import static dev.tutti.data.Datatype.FLOAT64;
import static dev.tutti.data.Datatype.INT32;
import static dev.tutti.data.Datatype.INT64;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class SpanTest {
  private static void assertRejected(ThrowingCallable call, String... expectedTexts) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContainingAll(expectedTexts);
  }

  @Test
  void datatypesAreValues() {
    assertThat(FLOAT64.times(2).times(3))
        .isEqualTo(FLOAT64.times(6))
        .hasSameHashCodeAs(FLOAT64.times(6))
        .hasToString("FLOAT64×6");
    var sixteenByteTypes =
        List.of(
            FLOAT64.times(2),
            INT64.times(2),
            FLOAT64.located(),
            INT32.located(),
            Datatype.DOUBLE_DOUBLE,
            Datatype.bytes(16),
            Datatype.bytes(8).times(2),
            Datatype.UINT8.times(16));
    assertThat(sixteenByteTypes).doesNotHaveDuplicates().allMatch(type -> type.byteSize() == 16);
    assertThat(sixteenByteTypes).map(Datatype::fingerprint).doesNotHaveDuplicates();
    assertRejected(() -> FLOAT64.times(0), "n is 0");
    assertRejected(() -> FLOAT64.times(1L << 60), "n is " + (1L << 60));
    assertRejected(() -> Datatype.bytes(-1), "n is -1");
    assertRejected(() -> Datatype.DOUBLE_DOUBLE.located(), "DOUBLE_DOUBLE");
  }

  @Test
  void sliceIsViewOfItsElements() {
    int[] array = {0, 1, 2, 3, 4, 5};
    Span middle = Span.of(array).as(INT32.times(2)).slice(1, 1);
    assertThat(middle.segment().toArray(JAVA_INT)).containsExactly(2, 3);
    middle.segment().fill((byte) 0);
    assertThat(array).containsExactly(0, 1, 0, 0, 4, 5);
    assertRejected(() -> middle.slice(1, Long.MAX_VALUE), "INT32×2[1]");
    assertRejected(() -> middle.slice(-1, 1), "first -1");
    assertRejected(() -> Span.of(new int[3]).as(INT64), "12 bytes", "INT64");
  }

  @Test
  void overlapIsDetectedThroughReadOnlyViews() {
    int[] array = new int[4];
    var readOnly = Span.of(MemorySegment.ofArray(array).asSlice(4, 8).asReadOnly(), INT32).memory();
    assertThat(readOnly.startsAt(Span.of(array).memory(), 4)).isTrue();
    assertThat(readOnly.overlaps(Span.of(array).slice(2, 2).memory())).isTrue();
    assertThat(readOnly.overlaps(Span.of(array).slice(3, 1).memory())).isFalse();
  }

  @Test
  void unusableMemoryIsRejected() {
    var readOnly = Span.of(MemorySegment.ofArray(new int[1]).asReadOnly(), INT32);
    readOnly.memory().requireUsable("in", false);
    assertRejected(() -> readOnly.memory().requireUsable("out", true), "out is read-only");
    assertRejected(() -> readOnly.copyFrom(Span.of(new int[1])), "read-only");
    Span confined;
    try (var arena = Arena.ofConfined()) {
      confined = Span.of(arena.allocate(4), INT32);
      assertRejected(
          () -> confined.memory().requireUsable("in", false), "in is confined", "Arena.ofShared()");
    }
    assertRejected(() -> confined.memory().requireUsable("in", false), "closed arena");
  }

  @Test
  void copyFromConvertsBetweenAnyMemory() {
    int[] values = IntStream.range(-2500, 2500).toArray();
    try (var arena = Arena.ofConfined()) {
      Span wide = Span.of(arena.allocate(8L * values.length), FLOAT64.times(2));
      wide.copyFrom(Span.of(values));
      float[] floats = new float[values.length];
      Span.of(floats).copyFrom(wide);
      assertThat(floats[0]).isEqualTo(-2500);
      Span inPlace = Span.of(floats).as(INT32);
      inPlace.copyFrom(Span.of(floats));
      int[] back = new int[values.length];
      Span.of(back).copyFrom(inPlace);
      assertThat(back).isEqualTo(values);
    }
  }

  @Test
  void copyFromAllowsOverlapOnlyWithinOneType() {
    int[] array = {1, 2, 3, 4, 5, 6};
    Span all = Span.of(array);
    all.slice(1, 5).copyFrom(all.slice(0, 5));
    assertThat(array).containsExactly(1, 1, 2, 3, 4, 5);
    assertRejected(() -> all.slice(1, 5).as(FLOAT32).copyFrom(all.slice(0, 5)), "overlap");
    assertRejected(() -> all.copyFrom(Span.of(new int[5])), "INT32[5]", "INT32[6]");
    assertRejected(
        () -> all.copyFrom(Span.of(new int[6]).as(Datatype.bytes(4))), "only numeric types");
  }
}
