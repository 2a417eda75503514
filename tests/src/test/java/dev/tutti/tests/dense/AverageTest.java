package dev.tutti.tests.dense;

import static dev.tutti.data.Datatype.BFLOAT16;
import static dev.tutti.data.Datatype.DOUBLE_DOUBLE;
import static dev.tutti.data.Datatype.FLOAT16;
import static dev.tutti.data.Datatype.FLOAT32;
import static dev.tutti.data.Datatype.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Communicator;
import dev.tutti.Grid;
import dev.tutti.Job;
import dev.tutti.data.Datatype;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.reference.SpanFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link Op#AVERAGE} is the canonical-tree sum divided by the rank count. */
class AverageTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 5})
  void reductionsEqualTheSumDividedByTheRankCount(int rankCount) {
    Job.run(
        rankCount,
        world -> {
          var random = new Random(world.rank());
          for (Datatype type : List.of(FLOAT16, BFLOAT16, FLOAT32, FLOAT64)) {
            for (int count : new int[] {0, 7, 9001}) {
              Span in = convert(Span.of(random.doubles(count, -3, 3).toArray()), type);
              checkReductions(world, in, computeMeans(world, in));
            }
          }
          assertThat(world.allReduce((double) world.rank(), Op.AVERAGE).join())
              .isEqualTo((rankCount - 1) / 2.0);
        });
  }

  private static void checkReductions(Communicator world, Span in, Span expected) {
    Span out = SpanFactory.SEGMENTS.allocate(in.type(), in.count());
    world.allReduce(in, out, Op.AVERAGE).join();
    assertSameValues(out, expected);

    Span data = convert(in, in.type());
    world.plans().allReduce(data, Op.AVERAGE).run();
    assertSameValues(data, expected);

    int root = world.size() - 1;
    data.copyFrom(in);
    world.reduce(data, data, Op.AVERAGE, root).join();
    assertSameValues(data, world.rank() == root ? expected : in);

    Layout blocks = Layout.ofBalanced(in.count(), world.size());
    long offset = blocks.offset(world.rank());
    long count = blocks.count(world.rank());
    data.copyFrom(in);
    for (Span block : List.of(out.slice(0, count), data.slice(offset, count))) {
      world.reduceScatter(data, blocks, block, Op.AVERAGE).join();
      assertSameValues(block, expected.slice(offset, count));
    }
  }

  private static Span computeMeans(Communicator world, Span in) {
    Span sums = convert(in, in.type().equals(FLOAT64) ? FLOAT64 : FLOAT32);
    world.allReduce(sums, Op.SUM).join();
    double[] means = toDoubles(sums);
    Arrays.setAll(means, i -> means[i] / world.size());
    return convert(Span.of(means), in.type());
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void meanOfExtreme16BitValuesIsExact(int rankCount) {
    Job.run(
        rankCount,
        world -> {
          // The largest and the smallest magnitudes of each type.
          short[] halves = {0x7bff, (short) 0xfbff, 1};
          short[] bfloats = {0x7f7f, (short) 0xff7f, 1};
          world.allReduce(Span.of(halves, FLOAT16), Op.AVERAGE).join();
          world.allReduce(Span.of(bfloats, BFLOAT16), Op.AVERAGE).join();
          assertThat(halves).containsExactly(0x7bff, 0xfbff, 1);
          assertThat(bfloats).containsExactly(0x7f7f, 0xff7f, 1);
        });
  }

  @Test
  void doubleDoubleMeanKeepsItsLowPart() {
    Job.run(
        3,
        world -> {
          double[] pairs = {world.rank() == 0 ? 1 : 0, 0, Double.POSITIVE_INFINITY, 0};
          world.allReduce(Span.of(pairs).as(DOUBLE_DOUBLE), Op.AVERAGE).join();
          assertThat(pairs).containsExactly(1.0 / 3, 0x1p-54 / 3, Double.POSITIVE_INFINITY, 0);
        });
  }

  @Test
  void otherCallsAndTypesAreRejected() {
    Span floats = Span.of(new float[3]);
    List<Job.Body> otherCalls =
        List.of(
            world -> world.scan(floats, floats, Op.AVERAGE).join(),
            world -> world.exclusiveScan(floats, floats, Op.AVERAGE).join(),
            world -> world.halo(Grid.of(1)).join().accumulate(Op.AVERAGE, floats).join());
    for (Job.Body call : otherCalls) {
      assertRejected(call, "op is AVERAGE, which applies only to reduce");
    }
    assertRejected(world -> world.allReduce(1L, Op.AVERAGE).join(), "a floating-point type");
  }

  private static void assertRejected(Job.Body call, String message) {
    Job.run(
        1,
        world ->
            assertThatIllegalArgumentException()
                .isThrownBy(() -> call.run(world))
                .withMessageContaining(message));
  }

  @Test
  void sumOnAnotherRankIsAMismatch() {
    assertThatThrownBy(() ->
            Job.run(
                2, world -> world.allReduce(1.0, world.rank() == 0 ? Op.SUM : Op.AVERAGE).join()))
        .hasMessageContainingAll("SUM", "AVERAGE");
  }

  private static void assertSameValues(Span actual, Span expected) {
    assertThat(Arrays.mismatch(toDoubles(actual), toDoubles(expected)))
        .as("%s", actual)
        .isEqualTo(-1);
  }

  private static Span convert(Span source, Datatype type) {
    Span converted = Span.of(new byte[(int) (source.count() * type.byteSize())]).as(type);
    converted.copyFrom(source);
    return converted;
  }

  private static double[] toDoubles(Span span) {
    double[] values = new double[(int) span.count()];
    Span.of(values).copyFrom(span);
    return values;
  }
}
