package dev.tutti.data;

import static dev.tutti.data.Datatype.BFLOAT16;
import static dev.tutti.data.Datatype.FLOAT16;
import static dev.tutti.data.Datatype.FLOAT64;
import static dev.tutti.data.Datatype.INT16;
import static dev.tutti.data.Datatype.INT64;
import static dev.tutti.data.Datatype.UINT32;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.memory.MemoryOps;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class OpTest {
  private static final Op CONCATENATE =
      Op.ordered(
          "concatenate",
          (left, right, _) -> {
            assertThat(left.isReadOnly()).isTrue();
            for (long i = 0; i < right.byteSize() / 8; i++) {
              right.setAtIndex(
                  JAVA_LONG,
                  i,
                  10 * left.getAtIndex(JAVA_LONG, i) + right.getAtIndex(JAVA_LONG, i));
            }
          });

  private static void reduce(Op op, Span target, Span left, Span right) {
    MemoryOps.reduce(
        op.reducer(target.type()),
        target.memory(),
        0,
        left.memory(),
        0,
        right.memory(),
        0,
        target.memory().bytes());
  }

  private static void reduceInPlace(Op op, Span left, Span right) {
    reduce(op, left, left, right);
  }

  @Test
  void unsignedValuesCompareAsUnsigned() {
    int[] values = {-1};
    reduceInPlace(Op.MIN, Span.of(values).as(UINT32), Span.of(new int[] {0}).as(UINT32));
    assertThat(values).containsExactly(0);
  }

  @Test
  void narrowSumsWrap() {
    for (int count = 1; count <= 130; count++) {
      short[] values = new short[count];
      Arrays.fill(values, (short) 16384);
      reduceInPlace(Op.SUM, Span.of(values, INT16), Span.of(values.clone(), INT16));
      assertThat(values).containsOnly(-32768);
    }
  }

  @Test
  void minAndMaxFollowMathOnNanAndSignedZero() {
    double[] minima = {Double.NaN, 1, 0.0, -0.0};
    double[] maxima = minima.clone();
    Span other = Span.of(new double[] {1, Double.NaN, -0.0, 0.0});
    reduceInPlace(Op.MIN, Span.of(minima), other);
    reduceInPlace(Op.MAX, Span.of(maxima), other);
    assertThat(minima).isEqualTo(new double[] {Double.NaN, Double.NaN, -0.0, -0.0});
    assertThat(maxima).isEqualTo(new double[] {Double.NaN, Double.NaN, 0.0, 0.0});
  }

  @Test
  void tiesSelectLowestIndex() {
    for (Op op : new Op[] {Op.MIN_LOC, Op.MAX_LOC}) {
      long[] values = {5, 9, 5, 1};
      reduceInPlace(
          op,
          Span.of(values).as(INT64.located()),
          Span.of(new long[] {5, 2, 5, 3}).as(INT64.located()));
      assertThat(values).containsExactly(5, 2, 5, 1);
    }
  }

  @Test
  void sixteenBitFloatsRoundToNearestEvenAndKeepNan() {
    short[] half = {Float.floatToFloat16(2048)};
    reduceInPlace(
        Op.SUM, Span.of(half, FLOAT16), Span.of(new short[] {Float.floatToFloat16(3)}, FLOAT16));
    assertThat(Float.float16ToFloat(half[0])).isEqualTo(2052);
    short[] nans = {0x7f81, 0x7fff, -1, (short) 0xff81};
    reduceInPlace(Op.SUM, Span.of(nans, BFLOAT16), Span.of(new short[4], BFLOAT16));
    assertThat(nans).containsOnly(0x7fc0);
  }

  @Test
  void incompatibleOpAndTypeAreRejected() {
    Object[][] invalidPairs = {
      {Op.BIT_AND, FLOAT64},
      {Op.LOGICAL_OR, FLOAT16},
      {Op.MIN_LOC, INT64},
      {Op.SUM, INT64.located()},
      {Op.MAX, Datatype.bytes(8)}
    };
    for (Object[] pair : invalidPairs) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> ((Op) pair[0]).reducer((Datatype) pair[1]))
          .withMessageContainingAll(pair[0].toString(), pair[1].toString());
    }
  }

  @Test
  void userOpReceivesAlignedOrderedOperandsForAnyTarget() {
    for (int width : new int[] {1, 3, 14, 1500}) {
      Datatype type = INT64.times(width);
      int longs = width * (2 + 3000 / width);
      for (int target = 0; target < 3; target++) {
        Span[] spans = {
          createMisalignedSpan(type, longs, 1),
          createMisalignedSpan(type, longs, 2),
          createMisalignedSpan(type, longs, 0)
        };
        reduce(CONCATENATE, spans[target], spans[0], spans[1]);
        for (int i = 0; i < 3; i++) {
          long[] actual = new long[longs];
          Span.of(actual).copyFrom(spans[i]);
          assertThat(actual).containsOnly(i == target ? 12 : (i + 1) % 3);
        }
      }
    }
  }

  private static Span createMisalignedSpan(Datatype type, int longs, long value) {
    Span span = Span.of(MemorySegment.ofArray(new byte[8 * longs + 1]).asSlice(1), type);
    span.copyFrom(Span.of(LongStream.generate(() -> value).limit(longs).toArray()));
    return span;
  }

  @Test
  void kernelReceivesElementCount() {
    long[] counted = {0};
    reduceInPlace(
        Op.commutative("count", (_, _, count) -> counted[0] += count),
        Span.of(new long[3000]).as(INT64.times(3)),
        Span.of(new long[3000]));
    assertThat(counted).containsExactly(1000);
  }

  @Test
  void fingerprintsFollowTheNameAndTheKindOfOp() {
    Op.Kernel noOp = (_, _, _) -> {};
    assertThat(Op.ordered("concatenate", noOp).fingerprint()).isEqualTo(CONCATENATE.fingerprint());
    assertThat(
            LongStream.of(
                Op.SUM.fingerprint(),
                Op.MIN.fingerprint(),
                Op.ordered("SUM", noOp).fingerprint(),
                Op.commutative("SUM", noOp).fingerprint()))
        .doesNotHaveDuplicates();
  }

  /** Reduces enough elements to start a vector loop warm-up, and waits for it to end. */
  static final class LargeSumMain {
    public static void main(String[] args) throws InterruptedException {
      double[] sums = new double[1 << 21];
      double[] ones = new double[sums.length];
      Arrays.fill(ones, 1);
      for (int round = 0; round < 3; round++) {
        reduceInPlace(Op.SUM, Span.of(sums), Span.of(ones));
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
          if (thread.getName().equals("tutti-vector-warmup")) thread.join();
        }
      }
      System.out.print(
          (long) Arrays.stream(sums).sum()
              + " "
              + Op.SUM.fingerprint()
              + " "
              + FLOAT64.times(3).fingerprint());
    }
  }

  @Test
  void resultsMatchWithoutVectorModule() throws Exception {
    var process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                LargeSumMain.class.getName())
            .redirectErrorStream(true)
            .start();
    assertThat(new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
        .isEqualTo((3 << 21) + " " + Op.SUM.fingerprint() + " " + FLOAT64.times(3).fingerprint());
  }
}
