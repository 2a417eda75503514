package dev.tutti.tests.reference;

import dev.tutti.Communicator;
import dev.tutti.Plan;
import java.lang.foreign.Arena;
import java.util.SplittableRandom;

/** Runs {@link CollectiveCase}s on a real communicator, and checks the results. */
public final class CollectiveRunner {
  private CollectiveRunner() {}

  /** Creates this rank's call. The seed selects arrays, segments or shared memory. */
  public static RankCall createRankCall(CollectiveCase call, Communicator communicator) {
    SpanFactory spanFactory =
        switch (Math.floorMod(call.getRandomBits(communicator.rank(), -5), 4)) {
          case 0 -> SpanFactory.SEGMENTS;
          case 1 -> SpanFactory.ARRAYS;
          default ->
              (call.seed() & 1) == 0 ? SpanFactory.ARRAYS : createSharedFactory(communicator);
        };
    return call.createRankCall(communicator.rank(), spanFactory);
  }

  public static SpanFactory createSharedFactory(Communicator communicator) {
    return (type, count) -> communicator.allocate(type, count, Arena.ofAuto());
  }

  public static void runAsFuture(CollectiveCase call, Communicator communicator) {
    runAsFuture(createRankCall(call, communicator), communicator);
  }

  /** Overwrites the input on completion, to detect a peer that still reads it. */
  public static void runAsFuture(RankCall rankCall, Communicator communicator) {
    rankCall.issue(communicator).join();
    rankCall.assertResult();
    rankCall.refill();
  }

  public static void runAsPlan(CollectiveCase call, Communicator communicator) {
    RankCall rankCall = createRankCall(call, communicator);
    try (Plan plan = rankCall.issue(communicator.plans())) {
      rankCall.assertUnchanged();
      for (int round = 0; round < 3; round++) {
        if ((round + communicator.rank()) % 2 == 0) {
          plan.run();
        } else {
          plan.start().join();
        }
        rankCall.assertResult();
        rankCall.refill();
      }
    }
  }

  /** Every fourth call is a plan. */
  public static void runRandomCalls(
      Communicator communicator, long seed, int callCount, int maxCount) {
    var random = new SplittableRandom(seed);
    for (int i = 0; i < callCount; i++) {
      CollectiveCase call = CollectiveCase.random(random, communicator.size(), maxCount);
      if (i % 4 == 3) {
        runAsPlan(call, communicator);
      } else {
        runAsFuture(call, communicator);
      }
    }
  }
}
