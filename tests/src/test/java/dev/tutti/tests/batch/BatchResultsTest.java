package dev.tutti.tests.batch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Collectives;
import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.Plan;
import dev.tutti.Statistics;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Jobs;
import dev.tutti.tests.reference.BatchCase;
import dev.tutti.tests.reference.CollectiveCase;
import dev.tutti.tests.reference.CollectiveRunner;
import dev.tutti.tests.reference.CollectiveVariant;
import dev.tutti.tests.reference.RankCall;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The results of batches, against the sequential reference and against the calls alone. */
class BatchResultsTest {
  @ParameterizedTest
  @CsvSource({"ipc,1,20,100", "ipc,2,30,20000", "ipc,3,15,9000", "ipc,8,8,500", "udp,4,8,9000"})
  void randomBatchesMatchOnThreads(String transport, int rankCount, int batchCount, int maxCount) {
    Jobs.runThreads(rankCount, transport, world -> runRandomBatches(world, batchCount, maxCount));
  }

  @Tag("integration")
  @ParameterizedTest
  @CsvSource({"ipc,3,40,30000", "udp,2,40,30000"})
  void randomBatchesMatchOnProcesses(
      String transport, int rankCount, int batchCount, int maxCount) {
    var run = Jobs.createRunCommand(rankCount, RandomBatchesMain.class, "--transport", transport);
    assertThat(run.addArguments(batchCount, maxCount).run().getLinesOfCleanRun())
        .containsExactly("checked");
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({"ipc,2,1000,300000", "ipc,7,1000,20000", "udp,4,500,100000", "ipc,33,60,500"})
  void manyRandomBatchesMatch(String transport, int rankCount, int batchCount, int maxCount) {
    randomBatchesMatchOnThreads(transport, rankCount, batchCount, maxCount);
  }

  static final class RandomBatchesMain {
    static void main(String[] args) {
      Job.run(world -> {
        runRandomBatches(world, Integer.parseInt(args[0]), Integer.parseInt(args[1]));
        world.barrier().join();
        if (world.rank() == 0) {
          IO.println("checked");
        }
      });
    }
  }

  /** The second start repeats the first, and so reuses its binding. */
  private static void runRandomBatches(Communicator world, int batchCount, int maxCount) {
    var random = new SplittableRandom(world.size());
    for (int i = 0; i < batchCount; i++) {
      BatchCase batch = BatchCase.random(random, world.size(), 12, maxCount);
      Communicator forced = batch.forceAlgorithms(world);
      var calls = batch.createRankBatch(call -> CollectiveRunner.createRankCall(call, world));
      Plan plan = forced.planBatch(calls);
      calls.calls().forEach(RankCall::assertUnchanged);
      for (int run = 0; run < 3; run++) {
        if (run == 2) {
          plan.run();
        } else {
          forced.startBatch(calls).join();
        }
        calls.assertResults();
        calls.refill();
      }
    }
  }

  /** Sums of these values depend on the order of their operands, unlike the reference's. */
  @ParameterizedTest
  @ValueSource(ints = {2, 3, 6})
  void roundedResultsHaveTheBitsOfTheCallsAlone(int rankCount) {
    Job.run(
        rankCount,
        world -> {
          var random = new SplittableRandom(world.rank());
          List<Function<Collectives<?>, ?>> calls = new ArrayList<>();
          List<byte[]> outputs = new ArrayList<>();
          for (Datatype type : List.of(Datatype.FLOAT32, Datatype.FLOAT16, Datatype.BFLOAT16)) {
            for (int count : new int[] {1, 7, 700, 20_000}) {
              float[] values = new float[count];
              for (int i = 0; i < count; i++) {
                values[i] = (float) random.nextGaussian();
              }
              Span in = Span.of(new byte[count * (int) type.byteSize()]).as(type);
              in.copyFrom(Span.of(values));
              for (Op op : List.of(Op.SUM, Op.AVERAGE)) {
                byte[] output = new byte[count * (int) type.byteSize()];
                outputs.add(output);
                calls.add(collectives -> collectives.allReduce(in, Span.of(output).as(type), op));
              }
              byte[] prefix = new byte[count * (int) type.byteSize()];
              outputs.add(prefix);
              calls.add(collectives -> collectives.scan(in, Span.of(prefix).as(type), Op.SUM));
            }
          }
          calls.forEach(call -> ((CompletableFuture<?>) call.apply(world)).join());
          List<byte[]> expected = outputs.stream().map(byte[]::clone).toList();
          outputs.forEach(output -> Arrays.fill(output, (byte) 0));
          world
              .startBatch(batch -> calls.forEach(call -> assertThat(call.apply(batch)).isNull()))
              .join();
          assertThat(outputs).containsExactlyElementsOf(expected);
        });
  }

  @Test
  void repeatedLambdaFollowsEveryChangeOfItsArguments() {
    Job.run(
        2,
        world -> {
          long[][] arrays = {new long[4], new long[4]};
          var random = new SplittableRandom(1);
          int[] choices = new int[5];
          for (int i = 0; i < 200; i++) {
            choices[random.nextInt(choices.length)] = random.nextInt(2);
            long[] changing = arrays[choices[0]];
            int first = choices[1];
            int count = 1 + choices[2];
            Op op = choices[3] == 0 ? Op.SUM : Op.MAX;
            int callCount = 1 + choices[4];
            Arrays.stream(arrays).forEach(array -> Arrays.fill(array, 1 + world.rank()));
            world
                .startBatch(batch -> {
                  batch.allReduce(Span.of(changing).slice(first, count), op);
                  if (callCount == 2) {
                    batch.broadcast(Span.of(changing).slice(3, 1), first);
                  }
                })
                .join();
            long[] expected = new long[4];
            Arrays.fill(expected, 1 + world.rank());
            assertThat(arrays[1 - choices[0]]).isEqualTo(expected);
            Arrays.fill(expected, first, first + count, op == Op.SUM ? 3 : 2);
            expected[3] = callCount == 2 ? 1 + first : expected[3];
            assertThat(changing).isEqualTo(expected);
          }
        });
  }

  @Test
  void thousandsOfCallsAreOneCallWithOneSequenceNumber() {
    Job.run(
        2,
        world -> {
          int[] values = IntStream.range(0, 5000).toArray();
          Statistics statistics = world.measure();
          world
              .startBatch(batch ->
                  IntStream.range(0, values.length)
                      .forEach(i -> batch.allReduce(Span.of(values).slice(i, 1), Op.SUM)))
              .join();
          assertThat(values).isEqualTo(IntStream.range(0, values.length).map(i -> 2 * i).toArray());
          assertThat(statistics.calls()).isEqualTo(1);
        });
  }

  @Test
  void longCallsInSeveralGroupsReuseScratchSafely() {
    Job.run(
        3,
        world -> {
          List<CollectiveCase> calls =
              IntStream.range(0, 14)
                  .mapToObj(i ->
                      CollectiveCase.of(
                              i % 3 == 0 ? CollectiveVariant.REDUCE : CollectiveVariant.ALLREDUCE,
                              3,
                              i % 5 == 0 ? 3 : 140_000)
                          .withRoot(i / 3 % 3)
                          .withSeed(i))
                  .toList();
          var batch =
              new BatchCase(calls, List.of())
                  .createRankBatch(call -> CollectiveRunner.createRankCall(call, world));
          world.startBatch(batch).join();
          batch.assertResults();
        });
  }

  @Test
  void planRunsWithoutAllocating() {
    Job.run(
        2,
        world ->
            Jobs.assertRunsWithoutAllocating(
                world.planBatch(batch -> {
                  batch.allReduce(Span.of(new double[3]), Op.SUM);
                  batch.broadcast(Span.of(new int[2]), 1);
                  batch.barrier();
                })));
  }

  @Test
  void completedBatchDoesNotRetainItsMemory() {
    Job.run(
        2,
        world -> {
          var array = new WeakReference<>(runBatchOnNewArray(world));
          world.barrier().join();
          for (int attempt = 0; attempt < 20 && array.get() != null; attempt++) {
            System.gc();
          }
          assertThat(array.get()).isNull();
        });
  }

  private static double[] runBatchOnNewArray(Communicator world) {
    double[] array = new double[8];
    world.startBatch(batch -> batch.allReduce(Span.of(array), Op.SUM)).join();
    return array;
  }
}
