package dev.tutti.tests.views;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Collectives;
import dev.tutti.Communicator;
import dev.tutti.data.Datatype;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Jobs;
import dev.tutti.tests.reference.BatchCase;
import dev.tutti.tests.reference.TestMemory;
import dev.tutti.tests.reference.ViewFactory;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random nested views in batches, with {@link Op#AVERAGE}, and on each transport. */
class ViewCombinationsTest {
  private static final int AVERAGED_SPAN_COUNT = 4;

  @ParameterizedTest
  @CsvSource({"ipc,3,10,3000", "udp,2,4,9000"})
  void randomBatchesMatchTheReference(
      String transport, int rankCount, int batchCount, int maxCount) {
    Jobs.runThreads(
        rankCount,
        transport,
        world -> {
          var random = new SplittableRandom(batchCount + rankCount);
          ViewFactory views = ViewFactory.createForRank(world);
          for (int index = 0; index < batchCount; index++) {
            BatchCase batch = BatchCase.random(random, rankCount, 8, maxCount);
            var calls = batch.createRankBatch(call -> call.createRankCall(world.rank(), views));
            Communicator forced = batch.forceAlgorithms(world);
            forced.startBatch(calls).join();
            calls.assertResults();
            calls.refill();
            forced.planBatch(calls).run();
            calls.assertResults();
          }
        });
  }

  /** The longest vectors are sent on TCP streams. */
  @ParameterizedTest
  @CsvSource({"ipc,3,7", "ipc,2,5000", "network,2,70000"})
  void averagesInABatchHaveTheBitsOfContiguousCalls(String transport, int rankCount, int count) {
    Jobs.runThreads(
        rankCount,
        transport,
        world -> {
          ViewFactory views = ViewFactory.createForRank(world);
          for (Datatype type : List.of(Datatype.BFLOAT16, Datatype.FLOAT64)) {
            assertSameAverages(world, views, type, count);
          }
        });
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({"ipc,2,60,60000", "ipc,5,60,2000", "udp,3,30,20000", "network,3,30,100000"})
  void manyRandomBatchesMatchTheReference(
      String transport, int rankCount, int batchCount, int maxCount) {
    randomBatchesMatchTheReference(transport, rankCount, batchCount, maxCount);
    averagesInABatchHaveTheBitsOfContiguousCalls(transport, rankCount, maxCount + 1);
  }

  private static void assertSameAverages(
      Communicator world, ViewFactory views, Datatype type, int count) {
    List<Span> arrays =
        Stream.generate(() -> createRandomSpan(views.random(), type, count))
            .limit(AVERAGED_SPAN_COUNT)
            .toList();
    List<TestMemory> memories =
        arrays.stream().map(_ -> views.allocateTestMemory(type, count)).toList();
    for (int n = 0; n < arrays.size(); n++) {
      memories.get(n).span().copyFrom(arrays.get(n));
    }
    issueAverages(world, world, arrays).forEach(future -> future.join());
    List<Span> spans = memories.stream().map(TestMemory::span).toList();
    world.startBatch(batch -> issueAverages(batch, world, spans)).join();
    for (int n = 0; n < arrays.size(); n++) {
      byte[] expected = arrays.get(n).segment().toArray(JAVA_BYTE);
      byte[] actual = memories.get(n).read();
      // An in-place reduce-scatter defines only this rank's block.
      Layout blocks = Layout.ofBalanced(count, world.size());
      int first = n > 0 ? 0 : (int) (blocks.offset(world.rank()) * type.byteSize());
      int end =
          n > 0 ? actual.length : first + (int) (blocks.count(world.rank()) * type.byteSize());
      assertThat(Arrays.mismatch(actual, first, end, expected, first, end))
          .as("span %d of %s", n, type)
          .isEqualTo(-1);
    }
  }

  private static <R> List<R> issueAverages(
      Collectives<R> calls, Communicator world, List<Span> spans) {
    Span scattered = spans.getFirst();
    Layout blocks = Layout.ofBalanced(scattered.count(), world.size());
    Span block = scattered.slice(blocks.offset(world.rank()), blocks.count(world.rank()));
    return Arrays.asList(
        calls.reduceScatter(scattered, blocks, block, Op.AVERAGE),
        calls.allReduce(spans.get(1), Op.AVERAGE),
        calls.reduce(spans.get(2), spans.get(3), Op.AVERAGE, world.size() - 1));
  }

  private static Span createRandomSpan(SplittableRandom random, Datatype type, int count) {
    Span span = Span.of(new byte[count * (int) type.byteSize()]).as(type);
    span.copyFrom(Span.of(random.doubles(count, -1, 1).toArray()));
    return span;
  }
}
