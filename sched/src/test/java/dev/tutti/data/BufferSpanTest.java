package dev.tutti.data;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class BufferSpanTest {
  private static final ByteOrder FOREIGN_ORDER =
      ByteOrder.nativeOrder() == BIG_ENDIAN ? LITTLE_ENDIAN : BIG_ENDIAN;

  @Test
  void foreignByteOrderIsRejectedForMultiByteNumbers() {
    ByteBuffer buffer = ByteBuffer.allocateDirect(16).order(FOREIGN_ORDER);
    for (ThrowingCallable call :
        List.<ThrowingCallable>of(
            () -> Span.of(buffer, Datatype.INT32),
            () -> Span.of(buffer, Datatype.INT8.located()),
            () -> Span.of(buffer.asCharBuffer()),
            () -> Span.of(buffer.asShortBuffer()),
            () -> Span.of(buffer.asShortBuffer(), Datatype.FLOAT16),
            () -> Span.of(buffer.asIntBuffer()),
            () -> Span.of(buffer.asLongBuffer()),
            () -> Span.of(buffer.asFloatBuffer()),
            () -> Span.of(buffer.asDoubleBuffer()))) {
      assertThatIllegalArgumentException()
          .isThrownBy(call)
          .withMessageContainingAll(FOREIGN_ORDER.toString(), "order(ByteOrder.nativeOrder())");
    }
    assertThat(Span.of(buffer, Datatype.UINT8).count()).isEqualTo(16);
    assertThat(Span.of(buffer, Datatype.bytes(4)).count()).isEqualTo(4);
  }

  @Test
  void spanCoversPositionToLimit() {
    for (ByteBuffer bytes : List.of(ByteBuffer.allocate(20), ByteBuffer.allocateDirect(20))) {
      bytes.order(ByteOrder.nativeOrder()).position(4);
      FloatBuffer view = bytes.asFloatBuffer().position(1).limit(3);
      Span.of(view).copyFrom(Span.of(new float[] {1, 2}));
      float[] actual = new float[4];
      Span.of(actual).copyFrom(Span.of(bytes, Datatype.FLOAT32));
      assertThat(actual).containsExactly(0, 1, 2, 0);
      assertThat(view.position()).isEqualTo(1);
      assertThat(view.get(2)).isEqualTo(2);
    }
  }

  @Test
  void typedBuffersDetermineTheDatatype() {
    assertThat(Span.of(CharBuffer.allocate(3))).hasToString("UINT16[3]");
    assertThat(Span.of(ShortBuffer.allocate(3))).hasToString("INT16[3]");
    assertThat(Span.of(ShortBuffer.allocate(3), Datatype.BFLOAT16)).hasToString("BFLOAT16[3]");
    assertThat(Span.of(IntBuffer.allocate(3))).hasToString("INT32[3]");
    assertThat(Span.of(LongBuffer.allocate(3))).hasToString("INT64[3]");
    assertThat(Span.of(FloatBuffer.allocate(3))).hasToString("FLOAT32[3]");
    assertThat(Span.of(DoubleBuffer.allocate(3))).hasToString("FLOAT64[3]");
  }

  @Test
  void readOnlyBufferIsOnlyASource() {
    Span span = Span.of(IntBuffer.wrap(new int[] {1, 2, 3}).position(1).asReadOnlyBuffer());
    int[] actual = new int[2];
    Span.of(actual).copyFrom(span);
    assertThat(actual).containsExactly(2, 3);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> span.copyFrom(Span.of(actual)))
        .withMessageContaining("read-only");
  }
}
