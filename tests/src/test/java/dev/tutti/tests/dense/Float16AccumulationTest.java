package dev.tutti.tests.dense;

import static dev.tutti.data.Datatype.BFLOAT16;
import static dev.tutti.data.Datatype.FLOAT16;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Collectives;
import dev.tutti.Grid;
import dev.tutti.Halo;
import dev.tutti.Job;
import dev.tutti.Plan;
import dev.tutti.data.Datatype;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Jobs;
import dev.tutti.tests.reference.SpanFactory;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A reduction of 16-bit floats equals that of the same values in FLOAT32, rounded once. */
@Timeout(100)
class Float16AccumulationTest {
  private static final List<Datatype> TYPES = List.of(FLOAT16, BFLOAT16);

  private interface ReductionPlanner {
    Plan createPlan(Collectives<Plan> plans, Span in, Span out, Op op);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 5})
  void collectivesRoundOnce(int rankCount) {
    Job.run(
        rankCount,
        world -> {
          for (int blockLength : new int[] {0, 3, 9001}) {
            long offset = (long) world.rank() * blockLength;
            var overlapping = Layout.of(fillArray(rankCount, blockLength), new int[rankCount]);
            List<ReductionPlanner> reductions =
                List.of(
                    (plans, in, out, op) -> plans.allReduce(in, out, op),
                    (plans, in, _, op) -> plans.allReduce(in, op),
                    (plans, in, out, op) -> plans.reduce(in, out, op, 1),
                    (plans, in, _, op) -> plans.reduce(in, in, op, 1),
                    (plans, in, out, op) -> plans.scan(in, out, op),
                    (plans, in, out, op) -> plans.exclusiveScan(in, out, op),
                    (plans, in, _, op) -> plans.exclusiveScan(in, in, op),
                    (plans, in, out, op) -> plans.reduceScatter(in, out.slice(0, blockLength), op),
                    (plans, in, _, op) ->
                        plans.reduceScatter(in, in.slice(offset, blockLength), op),
                    (plans, in, out, op) ->
                        plans.reduceScatter(in, overlapping, out.slice(0, blockLength), op));
            var random = new Random(world.rank());
            for (Datatype type : TYPES) {
              for (Op op : List.of(Op.SUM, Op.PRODUCT)) {
                for (ReductionPlanner reduction : reductions) {
                  Span in = createRandomSpan(random, type, rankCount * blockLength);
                  Span out = createRandomSpan(random, type, rankCount * blockLength);
                  Span wideIn = Span.of(convertToFloats(in));
                  Span wideOut = Span.of(convertToFloats(out));
                  reduction.createPlan(world.plans(), in, out, op).run();
                  reduction.createPlan(world.plans(), wideIn, wideOut, op).run();
                  assertRoundedFrom(in, wideIn);
                  assertRoundedFrom(out, wideOut);
                }
              }
            }
          }
        });
  }

  @Test
  void partialSumsNeitherAbsorbNorOverflow() {
    Job.run(
        3,
        world -> {
          Span bfloats = createSpan(BFLOAT16, world.rank() == 0 ? 256 : 1, Float.NaN);
          world.allReduce(bfloats, Op.SUM).join();
          assertThat(convertToFloats(bfloats)).isEqualTo(new float[] {258, Float.NaN});
          Span halves = createSpan(FLOAT16, world.rank() == 2 ? -60_000 : 60_000, Float.NaN);
          world.allReduce(halves.as(FLOAT16.times(2)), Op.SUM).join();
          assertThat(convertToFloats(halves)).isEqualTo(new float[] {60_000, Float.NaN});
        });
  }

  @Test
  void widenedPlanAllocatesNothingAndCanBeDrawn() {
    Job.run(
        3,
        world -> {
          Plan plan = world.plans().allReduce(createSpan(BFLOAT16, 0), Op.SUM);
          Jobs.assertRunsWithoutAllocating(plan);
          assertThat(plan.picture().join()).isNotNull();
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"halo=direct", "halo=sendrecv", "halo=blocked:block=1001"})
  void haloSumsManyGhostsIntoOneOwner(String algorithm) {
    Job.run(
        2,
        world -> {
          int itemCount = 4000;
          var ghosts = new BitSet();
          ghosts.set(world.rank() == 0 ? 1 : 0, itemCount);
          Halo halo = world.using(algorithm).halo(new long[itemCount], ghosts).join();
          float[] expected = new float[itemCount];
          Arrays.fill(expected, 1);
          Span bfloats = createSpan(BFLOAT16, expected);
          Span floats = Span.of(expected.clone());
          Span halves = createSpan(FLOAT16, expected);
          halo.accumulate(Op.SUM, bfloats, floats, halves).join();
          expected[0] = world.rank() == 0 ? 8000 : 1;
          for (Span field : List.of(bfloats, floats, halves)) {
            assertThat(convertToFloats(field)).isEqualTo(expected);
          }
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void gridHaloRoundsOnce(int rankCount) {
    Job.run(
        rankCount,
        world -> {
          Grid grid = Grid.of(40, 6).ghostWidth(2).corners().periodic(true, true);
          Halo halo = world.halo(grid).join();
          int valueCount = 3 * grid.block(world.rank(), rankCount).size();
          var random = new Random(world.rank());
          for (Datatype type : TYPES) {
            for (Op op : List.of(Op.SUM, Op.PRODUCT)) {
              Span field = createRandomSpan(random, type, valueCount);
              Span wideField = Span.of(convertToFloats(field));
              halo.planAccumulate(op, field.as(type.times(3))).run();
              halo.accumulate(op, wideField.as(Datatype.FLOAT32.times(3))).join();
              assertRoundedFrom(field, wideField);
            }
          }
        });
  }

  private static void assertRoundedFrom(Span actual, Span wide) {
    float[] expected = convertToFloats(createSpan(actual.type(), convertToFloats(wide)));
    assertThat(Arrays.mismatch(convertToFloats(actual), expected)).isEqualTo(-1);
  }

  private static Span createRandomSpan(Random random, Datatype type, int count) {
    SpanFactory storage = random.nextBoolean() ? SpanFactory.ARRAYS : SpanFactory.SEGMENTS;
    Span span = storage.allocate(type, count + 1L).slice(1, count);
    span.copyFrom(Span.of(random.doubles(count, -3, 3).toArray()));
    return span;
  }

  private static Span createSpan(Datatype type, float... values) {
    Span span = Span.of(new short[values.length], type);
    span.copyFrom(Span.of(values));
    return span;
  }

  private static float[] convertToFloats(Span span) {
    float[] values = new float[(int) span.count()];
    Span.of(values).copyFrom(span);
    return values;
  }

  private static int[] fillArray(int length, int value) {
    int[] array = new int[length];
    Arrays.fill(array, value);
    return array;
  }
}
