package dev.tutti.tests.dense;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Job;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Placement;
import dev.tutti.select.AlgorithmSelector;
import dev.tutti.select.SelectionTable;
import dev.tutti.tests.Jobs;
import dev.tutti.tests.reference.CollectiveCase;
import dev.tutti.tests.reference.CollectiveRunner;
import dev.tutti.tests.reference.CollectiveVariant;
import dev.tutti.tests.reference.ReferenceReduction;
import dev.tutti.tests.reference.SpanFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every dense collective, with default algorithms, against the sequential reference. */
class ConformanceTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17})
  void boundaryCountsMatchAtEveryRoot(int rankCount) {
    Job.run(
        rankCount,
        world -> {
          int[] counts = {0, 1, rankCount - 1, rankCount, rankCount + 1};
          for (CollectiveVariant variant : CollectiveVariant.values()) {
            int roots = variant.isRooted() ? rankCount : 1;
            for (int i = 0; i < Math.max(roots, 2 * counts.length); i++) {
              CollectiveCase call =
                  CollectiveCase.of(variant, rankCount, counts[i % counts.length])
                      .withRoot(i % roots);
              CollectiveRunner.runAsFuture(
                  call.withInPlace(i / counts.length % 2 == 1).withSeed(i), world);
            }
          }
        });
  }

  @ParameterizedTest
  @CsvSource({
    "ipc,2,60000",
    "ipc,3,20000",
    "ipc,6,3000",
    "udp,2,60000",
    "udp,5,5000",
    "network,3,40000"
  })
  void randomCallsMatchOnThreads(String transport, int rankCount, int maxCount) {
    Jobs.runThreads(
        rankCount,
        transport,
        world -> CollectiveRunner.runRandomCalls(world, rankCount, 250, maxCount));
  }

  @ParameterizedTest
  @CsvSource({"ipc,3,150,30000", "udp,3,150,30000"})
  void randomCallsMatchOnProcesses(String transport, int rankCount, int callCount, int maxCount) {
    var run = Jobs.createRunCommand(rankCount, RandomCallsMain.class, "--transport", transport);
    assertThat(run.addArguments(callCount, maxCount).run().getLinesOfCleanRun())
        .containsExactly("checked");
  }

  @Test
  @Tag("slow")
  void randomCallsMatchOn16Processes() {
    randomCallsMatchOnProcesses("ipc", 16, 12, 100);
  }

  @Test
  void randomCallsMatchOn64Threads() {
    Job.run(64, world -> CollectiveRunner.runRandomCalls(world, 64, 24, 100));
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({
    "ipc,2,3000,500000",
    "ipc,7,3000,20000",
    "udp,4,3000,100000",
    "network,4,3000,300000",
    "ipc,16,500,5000"
  })
  void manyRandomCallsMatchOnProcesses(
      String transport, int rankCount, int callCount, int maxCount) {
    randomCallsMatchOnProcesses(transport, rankCount, callCount, maxCount);
  }

  static final class RandomCallsMain {
    static void main(String[] args) {
      Job.run(world -> {
        CollectiveRunner.runRandomCalls(
            world, 7, Integer.parseInt(args[0]), Integer.parseInt(args[1]));
        world.barrier().join();
        if (world.rank() == 0) {
          IO.println("checked");
        }
      });
    }
  }

  @Test
  void everyTypeOpAndMemoryKindMatches() {
    Job.run(
        3,
        world -> {
          for (ReferenceReduction arithmetic : ReferenceReduction.ALL) {
            for (SpanFactory spanFactory :
                List.of(
                    SpanFactory.ARRAYS,
                    SpanFactory.SEGMENTS,
                    CollectiveRunner.createSharedFactory(world))) {
              CollectiveCase call =
                  CollectiveCase.of(CollectiveVariant.ALLREDUCE, 3, 131).withReduction(arithmetic);
              CollectiveRunner.runAsFuture(call.createRankCall(world.rank(), spanFactory), world);
            }
          }
        });
  }

  /** The protocol thresholds and frame sizes are at or near powers of two. */
  @ParameterizedTest
  @ValueSource(strings = {"ipc", "udp"})
  void sizesAroundPowersOfTwoMatch(String transport) {
    Jobs.runThreads(
        2,
        transport,
        world -> {
          for (int power = 32; power <= 1 << 16; power *= 2) {
            for (int count = power - 9; count <= power + 1; count++) {
              CollectiveVariant variant =
                  List.of(
                          CollectiveVariant.ALLREDUCE,
                          CollectiveVariant.BCAST,
                          CollectiveVariant.ALLTOALL)
                      .get(count % 3);
              CollectiveRunner.runAsFuture(
                  CollectiveCase.of(variant, 2, count).withInPlace(count % 4 == 0), world);
            }
          }
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 9})
  void sizesAroundSelectionThresholdsMatch(int rankCount) {
    var cases = new ArrayList<CollectiveCase>();
    AlgorithmSelector selector = AlgorithmSelector.of(SelectionTable.getDefault(), List.of());
    for (CollectiveVariant variant : CollectiveVariant.values()) {
      Op op = variant.isReduction() ? Op.SUM : null;
      IntFunction<String> choice =
          count -> {
            var call = Call.of(variant.getCollective(), Datatype.FLOAT64, count, op);
            return selector.select(call, Placement.oneHost(rankCount)).spec();
          };
      for (int threshold : findThresholds(choice, 0, (1 << 19) / rankCount)) {
        IntStream.rangeClosed(threshold - 1, threshold + 1)
            .forEach(count ->
                cases.add(
                    CollectiveCase.of(variant, rankCount, count)
                        .withReduction(ReferenceReduction.DOUBLE_SUM)));
      }
    }
    assertThat(cases).isNotEmpty();
    Job.run(rankCount, world -> cases.forEach(call -> CollectiveRunner.runAsFuture(call, world)));
  }

  /** Finds by bisection each count whose selected algorithm differs from that of count - 1. */
  private static List<Integer> findThresholds(IntFunction<String> choice, int low, int high) {
    if (choice.apply(low).equals(choice.apply(high))) {
      return List.of();
    }
    if (high == low + 1) {
      return List.of(high);
    }
    var thresholds = new ArrayList<>(findThresholds(choice, low, (low + high) / 2));
    thresholds.addAll(findThresholds(choice, (low + high) / 2, high));
    return Collections.unmodifiableList(thresholds);
  }
}
