package dev.tutti.tests.dense;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.algorithms.Catalogue;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Parameter;
import dev.tutti.tests.Command;
import dev.tutti.tests.Jobs;
import dev.tutti.tests.reference.CollectiveCase;
import dev.tutti.tests.reference.CollectiveRunner;
import dev.tutti.tests.reference.CollectiveVariant;
import dev.tutti.tests.reference.ReferenceReduction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs every algorithm of the catalogue on the Aeron transport. */
class ForcedAlgorithmsTest {
  private static final List<Algorithm> DENSE =
      Catalogue.all().stream().filter(algorithm -> algorithm.collective().dense()).toList();

  @ParameterizedTest
  @CsvSource({"ipc,1", "ipc,2", "ipc,3", "ipc,4", "ipc,7", "udp,4"})
  void everyEntryMatchesTheReference(String transport, int rankCount) {
    Set<String> supportedSpecs = ConcurrentHashMap.newKeySet();
    Jobs.runThreads(
        rankCount,
        transport,
        world -> {
          var random = new SplittableRandom(rankCount);
          for (Algorithm entry : DENSE) {
            for (CollectiveCase call : createCases(entry, rankCount, random)) {
              if (runIfSupported(entry, call, world)) {
                supportedSpecs.add(entry.spec());
              }
            }
            for (Algorithm variant : createParameterVariants(entry, rankCount)) {
              CollectiveVariant form = CollectiveVariant.valueOf(entry.collective().name());
              runIfSupported(variant, CollectiveCase.random(random, form, rankCount, 40), world);
            }
          }
        });
    if (Integer.bitCount(rankCount) == 1) {
      assertThat(supportedSpecs).hasSameSizeAs(DENSE).hasSizeGreaterThanOrEqualTo(60);
    }
  }

  @Tag("soak")
  @ParameterizedTest
  @ValueSource(ints = {5, 6, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17})
  void everyEntryMatchesOnMoreRanks(int rankCount) {
    everyEntryMatchesTheReference("ipc", rankCount);
  }

  @Test
  void everyAllreduceWorksInPlace() {
    Job.run(
        4,
        world -> {
          for (Algorithm entry : Catalogue.of(Collective.ALLREDUCE)) {
            long[] data = {world.rank(), 10L * world.rank() + 1};
            world.using(entry).allReduce(Span.of(data), Op.SUM).join();
            assertThat(data).as(entry.spec()).containsExactly(6, 64);
          }
        });
  }

  @Test
  void noBarrierCompletesBeforeLastRankEnters() {
    var entered = new AtomicInteger();
    Job.run(
        5,
        world -> {
          int rounds = 0;
          for (Algorithm entry : Catalogue.of(Collective.BARRIER)) {
            for (int delayedRank = 0; delayedRank < world.size(); delayedRank++) {
              Thread.sleep(world.rank() == delayedRank ? 10 : 0);
              entered.incrementAndGet();
              world.using(entry).barrier().join();
              assertThat(entered).as(entry.spec()).hasValueGreaterThanOrEqualTo(++rounds * 5);
            }
          }
        });
  }

  /**
   * Rank 0 receives from rank d in pair d. Rank 1 is delayed, so pair 1 holds its window slot, and
   * the next pair for that slot must wait. The test reads the output while the call is pending.
   */
  @ParameterizedTest
  @CsvSource({"1,1", "2,1", "3,2", "3,9", "5,4"})
  void scatteredFillsButNeverExceedsWindow(int bblock, int batchSize) {
    int rankCount = 8;
    var outputs = new long[rankCount][rankCount];
    Layout ones = Layout.of(IntStream.generate(() -> 1).limit(rankCount).toArray());
    Job.run(
        rankCount,
        world -> {
          long[] in = new long[rankCount];
          Arrays.fill(in, world.rank() + 1);
          world.allToAll(Span.of(in), Span.of(new long[rankCount])).join();
          if (world.rank() == 1) {
            for (int pair = 2; pair < bblock; pair++) {
              int source = pair;
              assertThat(Command.waitUntil(Duration.ofSeconds(20), () -> outputs[0][source] != 0))
                  .isTrue();
            }
            Thread.sleep(100);
            assertThat(outputs[0][1 + bblock]).isZero();
          }
          world
              .using("alltoallv=scattered:bblock=" + bblock + ",batch_size=" + batchSize)
              .allToAll(Span.of(in), ones, Span.of(outputs[world.rank()]), ones)
              .join();
          assertThat(outputs[world.rank()]).containsExactly(1, 2, 3, 4, 5, 6, 7, 8);
        });
  }

  private static List<CollectiveCase> createCases(
      Algorithm entry, int rankCount, SplittableRandom random) {
    var cases = new ArrayList<CollectiveCase>();
    for (CollectiveVariant form : CollectiveVariant.values()) {
      if (form.getCollective() == entry.collective()) {
        for (int count : new int[] {0, 1, rankCount - 1, rankCount + 1, 40_000 / rankCount}) {
          CollectiveCase call =
              CollectiveCase.of(form, rankCount, count).withRoot(random.nextInt(rankCount));
          cases.add(call.withInPlace(random.nextBoolean()).withSeed(random.nextLong()));
        }
        cases.add(
            CollectiveCase.of(form, rankCount, 2 * rankCount + 1)
                .withReduction(ReferenceReduction.ORDERED)
                .withRoot(rankCount / 2));
        cases.add(CollectiveCase.random(random, form, rankCount, 300).withInPlace(true));
        cases.add(CollectiveCase.random(random, form, rankCount, 300).withInPlace(false));
      }
    }
    return cases;
  }

  /**
   * Varies each parameter from its minimum to the rank count, to cover every radix and small
   * windows.
   */
  private static List<Algorithm> createParameterVariants(Algorithm entry, int rankCount) {
    var variants = new ArrayList<Algorithm>();
    for (Parameter parameter : entry.parameters()) {
      IntStream.rangeClosed(parameter.minimum(), Math.max(parameter.minimum(), rankCount))
          .forEach(value -> variants.add(entry.with(parameter.name(), value)));
    }
    return variants;
  }

  /** Returns false if {@code algorithm} does not support {@code call}. */
  private static boolean runIfSupported(
      Algorithm algorithm, CollectiveCase call, Communicator world) {
    Op op = call.variant().isReduction() ? call.reduction().op() : null;
    var descriptor = Call.of(algorithm.collective(), call.reduction().type(), call.count(), op);
    if (algorithm.refusal(descriptor, world.size()).isPresent()) {
      return false;
    }
    try {
      CollectiveRunner.runAsFuture(call, world.using(algorithm.spec()));
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(algorithm + " failed " + call, e);
    }
    return true;
  }
}
