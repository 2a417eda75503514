package dev.tutti.internal.sum;

import static java.lang.Double.MAX_VALUE;
import static java.lang.Double.MIN_NORMAL;
import static java.lang.Double.MIN_VALUE;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.data.Datatype;
import dev.tutti.data.Span;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ExactSumTest {
  /** The same bits on one to four ranks. */
  private static void assertSum(double expected, double... terms) {
    for (int rankCount = 1; rankCount <= 4; rankCount++) {
      long[] merged = ExactSum.accumulate(Span.of(new double[0]));
      for (int rank = 0; rank < rankCount; rank++) {
        int from = terms.length * rank / rankCount;
        int to = terms.length * (rank + 1) / rankCount;
        long[] local = ExactSum.accumulate(Span.of(terms).slice(from, to - from));
        Arrays.setAll(merged, i -> merged[i] + local[i]);
      }
      assertThat(Double.toHexString(ExactSum.round(merged)))
          .as(() -> Arrays.toString(terms))
          .isEqualTo(Double.toHexString(expected));
    }
  }

  @Test
  void cancellationLosesNothing() {
    assertSum(2.0, 1e16, 1, -1e16, 1);
    assertSum(MIN_VALUE, MAX_VALUE, MIN_VALUE, -MAX_VALUE);
  }

  @Test
  void roundsOnceToNearestEven() {
    assertSum(1, 1, 0x1p-53);
    assertSum(1 + 0x1p-52, 1, 0x1p-53, MIN_VALUE);
    assertSum(1 + 0x1p-51, 1 + 0x1p-52, 0x1p-53);
    assertSum(-1 - 0x1p-52, -1 - 0x1p-52, -0x1p-53, MIN_VALUE);
    assertSum(2, Math.nextDown(2.0), 0x1p-53);
  }

  @Test
  void subnormalsAreExact() {
    assertSum(3 * MIN_VALUE, MIN_VALUE, MIN_VALUE, MIN_VALUE);
    assertSum(Math.nextDown(MIN_NORMAL), MIN_NORMAL, -MIN_VALUE);
    assertSum(MIN_NORMAL, Math.nextDown(MIN_NORMAL), MIN_VALUE);
  }

  @Test
  void onlyTheFinalSumOverflows() {
    assertSum(MAX_VALUE, MAX_VALUE, MAX_VALUE, -MAX_VALUE);
    assertSum(NEGATIVE_INFINITY, -MAX_VALUE, -MAX_VALUE);
    assertSum(POSITIVE_INFINITY, MAX_VALUE, 0x1p970);
    assertSum(MAX_VALUE, MAX_VALUE, 0x1p970, -MIN_VALUE);
  }

  @Test
  void nonFiniteTermsFollowIeee() {
    assertSum(NaN, 1, NaN, POSITIVE_INFINITY);
    assertSum(NaN, POSITIVE_INFINITY, 1, NEGATIVE_INFINITY);
    assertSum(POSITIVE_INFINITY, POSITIVE_INFINITY, -MAX_VALUE, -MAX_VALUE);
    assertSum(NEGATIVE_INFINITY, 1, NEGATIVE_INFINITY);
  }

  @Test
  void onlyNegativeZerosSumToNegativeZero() {
    assertSum(0.0);
    assertSum(-0.0, -0.0, -0.0);
    assertSum(0.0, -0.0, 0.0);
    assertSum(0.0, -1, 1, -0.0);
  }

  @Test
  void digitsSurviveTheLargestSignificandAtEveryShift() {
    for (int exponent = 0; exponent < 32; exponent++) {
      double[] terms = new double[8192];
      Arrays.fill(
          terms,
          Math.scalb(exponent % 2 == 0 ? Math.nextDown(2.0) : -Math.nextDown(2.0), exponent));
      assertSum(terms[0] * terms.length, terms);
    }
  }

  @Test
  void agreesWithBigDecimal() {
    var random = new SplittableRandom(4);
    for (int round = 0; round < 300; round++) {
      int spread = round % 3 == 0 ? 2100 : 70;
      int lowest = random.nextInt(-1080, 1024 - Math.min(spread, 2000));
      double[] terms = new double[random.nextInt(1, round % 50 == 1 ? 3000 : 30)];
      Arrays.setAll(
          terms,
          _ ->
              Math.scalb(
                  random.nextDouble(-1, 1), Math.min(1023, lowest + random.nextInt(spread))));
      terms[random.nextInt(terms.length)] = -terms[0];
      if (Arrays.stream(terms).anyMatch(term -> term != 0)) {
        var exact =
            Arrays.stream(terms).mapToObj(BigDecimal::new).reduce(BigDecimal.ZERO, BigDecimal::add);
        assertSum(exact.doubleValue(), terms);
      }
    }
  }

  @Test
  void acceptsNativeMemoryAndRejectsOtherTypes() {
    var terms = Arena.ofAuto().allocateFrom(ValueLayout.JAVA_DOUBLE, 1e16, 1, -1e16);
    assertThat(ExactSum.round(ExactSum.accumulate(Span.of(terms, Datatype.FLOAT64)))).isEqualTo(1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ExactSum.accumulate(Span.of(new float[2])))
        .withMessageContaining("FLOAT32[2]");
  }
}
