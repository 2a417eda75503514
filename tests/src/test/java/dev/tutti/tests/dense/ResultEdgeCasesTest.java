package dev.tutti.tests.dense;

import static dev.tutti.data.Datatype.FLOAT64;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.Plan;
import dev.tutti.data.Datatype;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Jobs;
import dev.tutti.tests.reference.CollectiveCase;
import dev.tutti.tests.reference.CollectiveRunner;
import dev.tutti.tests.reference.CollectiveVariant;
import dev.tutti.tests.reference.RankCall;
import dev.tutti.tests.reference.ReferenceReduction;
import dev.tutti.tests.reference.SpanFactory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Edge cases for which other collective libraries have returned incorrect results. */
class ResultEdgeCasesTest {
  private static final Op CONCATENATE =
      Op.ordered(
          "concatenate",
          (left, right, count) -> {
            for (long i = 0; i < count; i++) {
              String digits = left.getAtIndex(JAVA_LONG, i) + "" + right.getAtIndex(JAVA_LONG, i);
              right.setAtIndex(JAVA_LONG, i, Long.parseLong(digits));
            }
          });

  @Test
  void operandsStayInRankOrder() {
    Job.run(
        3,
        world -> {
          int rank = world.rank();
          Span digit = Span.of(new long[] {rank + 1});
          long[] out = {-1};
          world.exclusiveScan(digit, Span.of(out), CONCATENATE).join();
          assertThat(out).containsExactly(new long[] {-1, 1, 12}[rank]);
          world.scan(digit, Span.of(out), CONCATENATE).join();
          assertThat(out).containsExactly(new long[] {1, 12, 123}[rank]);
          assertThat(world.allReduce(rank + 1L, CONCATENATE).join()).isEqualTo(123);
          for (int root = 0; root < 3; root++) {
            out[0] = -1;
            world.reduce(digit, Span.of(out), CONCATENATE, root).join();
            assertThat(out).containsExactly(rank == root ? 123 : -1);
          }
        });
  }

  @Test
  void scalarOverloadsReturnResult() {
    Job.run(
        5,
        world -> {
          long rank = world.rank();
          var sum = world.allReduce(rank + 0.5, Op.SUM);
          var largest = world.allReduce(Long.MAX_VALUE - rank, Op.MAX);
          var before = world.exclusiveSum(rank + 1);
          assertThat(before.join()).isEqualTo(rank * (rank + 1) / 2);
          assertThat(largest.join()).isEqualTo(Long.MAX_VALUE);
          assertThat(sum.join()).isEqualTo(12.5);
        });
  }

  @Test
  void unsignedValuesCompareAsUnsigned() {
    Job.run(
        2,
        world -> {
          int[] data = {-world.rank()};
          world.allReduce(Span.of(data).as(Datatype.UINT32), Op.MIN).join();
          assertThat(data).containsExactly(0);
        });
  }

  @Test
  void narrowSumsWrapBeforeAndAfterCompilation() {
    Job.run(
        2,
        world -> {
          for (int call = 0; call < 300 * 130; call++) {
            var data = new short[call % 130 + 1];
            Arrays.fill(data, (short) 16384);
            world.allReduce(Span.of(data, Datatype.INT16), Op.SUM).join();
            for (short sum : data) {
              if (sum != Short.MIN_VALUE) {
                throw new AssertionError("call " + call + " gave " + Arrays.toString(data));
              }
            }
          }
        });
  }

  @Test
  void minAndMaxTreatNanAndZeroAsJavaDoes() {
    Job.run(
        3,
        world -> {
          for (int specialRank = 0; specialRank < 3; specialRank++) {
            boolean local = world.rank() == specialRank;
            assertThat(reduceExtremum(world, local ? Double.NaN : 1, Op.MIN))
                .containsOnly(Double.NaN);
            assertThat(reduceExtremum(world, local ? Double.NaN : 1, Op.MAX))
                .containsOnly(Double.NaN);
            assertThat(reduceExtremum(world, local ? -0.0 : 0.0, Op.MIN)).containsOnly(-0.0);
            assertThat(reduceExtremum(world, local ? 0.0 : -0.0, Op.MAX)).containsOnly(0.0);
          }
        });
  }

  /**
   * Returns boxed values, since {@link Double#equals} distinguishes signed zeros. The length covers
   * the vector loop and the scalar tail.
   */
  private static List<Double> reduceExtremum(Communicator world, double value, Op op) {
    var data = new double[37];
    Arrays.fill(data, value);
    world.allReduce(Span.of(data), op).join();
    return Arrays.stream(data).boxed().toList();
  }

  @Test
  void tiesSelectLowestIndex() {
    Job.run(
        4,
        world -> {
          for (Op op : List.of(Op.MIN_LOC, Op.MAX_LOC)) {
            long[] pair = {Double.doubleToLongBits(2.5), 10 + (world.rank() + 2) % 4};
            world.allReduce(Span.of(pair).as(FLOAT64.located()), op).join();
            assertThat(pair).containsExactly(Double.doubleToLongBits(2.5), 10);
          }
        });
  }

  @Test
  void shortFloatsRoundToEvenAndKeepNan() {
    Job.run(
        2,
        world -> {
          short[] half = {Float.floatToFloat16(world.rank() == 0 ? 2048 : 3)};
          world.allReduce(Span.of(half, Datatype.FLOAT16), Op.SUM).join();
          assertThat(Float.float16ToFloat(half[0])).isEqualTo(2052);
          short[] nans = {0x7F81, 0x7FC0, 0x7FFF, (short) 0xFF81, (short) 0xFFFF};
          short[] bfloats = world.rank() == 0 ? nans : new short[nans.length];
          world.allReduce(Span.of(bfloats, Datatype.BFLOAT16), Op.SUM).join();
          for (short bits : bfloats) {
            assertThat(Float.intBitsToFloat(bits << 16)).isNaN();
          }
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4, 7})
  void floatSumsAreBitIdenticalAcrossCountsMemoryAndTransports(int rankCount) {
    double[] terms = {1e16, 1, -1e16, 1, 3, 1e16 + 2, -1e16};
    Set<Double> sums = ConcurrentHashMap.newKeySet();
    for (String transport : List.of("ipc", "udp")) {
      Jobs.runThreads(
          rankCount,
          transport,
          world -> {
            var delays = new Random(world.rank());
            for (int count : new int[] {1, 3, 100, 5000, 140_000}) {
              for (SpanFactory spanFactory :
                  List.of(SpanFactory.ARRAYS, CollectiveRunner.createSharedFactory(world))) {
                var values = new double[count * rankCount];
                Arrays.fill(values, terms[world.rank()]);
                Span in = spanFactory.allocate(FLOAT64, values.length);
                in.segment().copyFrom(MemorySegment.ofArray(values));
                Span out = spanFactory.allocate(FLOAT64, count);
                LockSupport.parkNanos(delays.nextInt(2_000_000));
                world.allReduce(in.slice(0, count), out, Op.SUM).join();
                collectDistinctValues(out, sums);
                world.reduceScatter(in, out, Op.SUM).join();
                collectDistinctValues(out, sums);
                world.reduce(in.slice(0, count), out, Op.SUM, count % rankCount).join();
                collectDistinctValues(out, sums);
              }
            }
          });
    }
    assertThat(sums).hasSize(1);
  }

  private static void collectDistinctValues(Span span, Set<Double> into) {
    double[] values = span.segment().toArray(ValueLayout.JAVA_DOUBLE);
    for (int i = 0; i < values.length; i++) {
      if (i == 0 || values[i] != values[i - 1]) {
        into.add(values[i]);
      }
    }
  }

  /** The receiver is delayed, so it would read the new value if the send completed too early. */
  @Test
  void inputMayBeOverwrittenAfterCompletion() {
    Job.run(
        2,
        world -> {
          for (int count : new int[] {1, 2000, 300_000}) {
            for (SpanFactory spanFactory :
                List.of(SpanFactory.ARRAYS, CollectiveRunner.createSharedFactory(world))) {
              Span data = spanFactory.allocate(Datatype.INT8, count);
              data.segment().fill((byte) (world.rank() + 1));
              Thread.sleep(world.rank() * 30L);
              world.broadcast(data, 0).join();
              if (world.rank() == 0) {
                data.segment().fill((byte) 9);
              } else {
                var ones = MemorySegment.ofArray(new byte[count]).fill((byte) 1);
                assertThat(data.segment().mismatch(ones)).isEqualTo(-1);
              }
            }
          }
        });
  }

  @Test
  void plansMayStartInDifferentOrders() {
    Job.run(
        4,
        world -> {
          List<RankCall> rankCalls =
              Stream.of(CollectiveVariant.values())
                  .map(variant ->
                      CollectiveRunner.createRankCall(
                          CollectiveCase.of(variant, 4, variant.isRooted() ? 3 : 3000), world))
                  .toList();
          var plans = new ArrayList<>(rankCalls.stream().map(p -> p.issue(world.plans())).toList());
          var random = new Random(world.rank());
          for (int round = 0; round < 5; round++) {
            Collections.shuffle(plans, random);
            plans.stream().map(Plan::start).toList().forEach(CompletableFuture::join);
            rankCalls.forEach(RankCall::assertResult);
            rankCalls.forEach(RankCall::refill);
          }
        });
  }

  @Test
  void arrayAndAllocatedSpanReduce16MibInPlace() {
    CollectiveCase call =
        CollectiveCase.of(CollectiveVariant.ALLREDUCE, 2, 2 << 20)
            .withReduction(ReferenceReduction.DOUBLE_SUM)
            .withInPlace(true);
    Job.run(
        2,
        world -> {
          SpanFactory spanFactory =
              world.rank() == 0 ? SpanFactory.ARRAYS : CollectiveRunner.createSharedFactory(world);
          CollectiveRunner.runAsFuture(call.createRankCall(world.rank(), spanFactory), world);
        });
  }

  @Test
  void lengthsAndOffsetsExceedIntRange() {
    long words = ((1L << 31) + 8) / 8;
    Job.run(
        2,
        world -> {
          try (Arena arena = Arena.ofShared()) {
            MemorySegment memory = arena.allocate(JAVA_LONG, words);
            Span bytes = Span.of(memory, Datatype.INT8);
            // One word in each page, and the last.
            for (long i = 0; i < words && world.rank() == 0; i += 512) {
              memory.setAtIndex(JAVA_LONG, i, ~i);
            }
            world.broadcast(bytes, 0).join();
            for (long i = 0; i < words; i += 512) {
              if (memory.getAtIndex(JAVA_LONG, i) != ~i) {
                throw new AssertionError("word " + i + " on rank " + world.rank());
              }
            }
            var largeOffsetLayout = Layout.of(new long[] {8, 8}, new long[] {1L << 31, 0});
            Span local = Span.of(new long[] {world.rank() + 70}).as(Datatype.INT8);
            world.allGather(local, bytes, largeOffsetLayout).join();
            assertThat(memory.getAtIndex(JAVA_LONG, words - 1)).isEqualTo(70);
            assertThat(memory.getAtIndex(JAVA_LONG, 0)).isEqualTo(71);
          }
        });
  }
}
