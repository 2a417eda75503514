package dev.tutti.tests.simulation;

import dev.tutti.Communicator;
import dev.tutti.Plan;
import dev.tutti.algorithms.Catalogue;
import dev.tutti.dsl.Algorithm;
import dev.tutti.tests.reference.BatchCase;
import dev.tutti.tests.reference.CollectiveCase;
import dev.tutti.tests.reference.CollectiveVariant;
import dev.tutti.tests.reference.RankCall;
import dev.tutti.tests.reference.ReferenceReduction;
import dev.tutti.tests.reference.SpanFactory;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;

/** The calls of simulated programs. All ranks derive the same call from its seed. */
final class SimulatedCalls {
  private static final int MAX_ELEMENT_COUNT = 300;

  private SimulatedCalls() {}

  static SimulatedCall createRandom(SplittableRandom random, boolean wildcards) {
    long seed = random.nextLong();
    return switch (random.nextInt(16)) {
      case 14, 15 ->
          (communicator, storage) ->
              startBatchTwice(
                  BatchCase.random(
                      new SplittableRandom(seed), communicator.size(), 6, MAX_ELEMENT_COUNT),
                  communicator,
                  storage);
      case 10 ->
          (communicator, storage) ->
              SimulatedExchanges.startMessages(seed, wildcards, communicator, storage);
      case 11 -> (communicator, _) -> SimulatedExchanges.startObjectGather(seed, communicator);
      case 12 ->
          (communicator, storage) -> SimulatedExchanges.startHalo(seed, communicator, storage);
      case 13 ->
          (communicator, storage) -> SimulatedExchanges.startRoute(seed, communicator, storage);
      case 0 ->
          (communicator, storage) ->
              startPlanTwice(createCase(seed, communicator), communicator, storage);
      case 1, 2, 3 ->
          (communicator, storage) ->
              startWithForcedAlgorithm(createCase(seed, communicator), communicator, storage);
      default ->
          (communicator, storage) ->
              startCall(createCase(seed, communicator), communicator, storage);
    };
  }

  /**
   * If {@code deviates}, the call differs in its collective, count, datatype or root. One in four
   * is part of a batch.
   */
  static SimulatedCall createMismatched(long seed, boolean deviates) {
    return (communicator, storage) -> {
      var random = new SplittableRandom(seed);
      List<CollectiveVariant> forms =
          List.of(
              CollectiveVariant.ALLREDUCE,
              CollectiveVariant.BCAST,
              CollectiveVariant.REDUCE,
              CollectiveVariant.GATHER,
              CollectiveVariant.SCAN,
              CollectiveVariant.ALLTOALL);
      int choice = random.nextInt(forms.size());
      CollectiveVariant form = forms.get(choice);
      int count = random.nextInt(3) * random.nextInt(MAX_ELEMENT_COUNT);
      CollectiveCase common = CollectiveCase.of(form, communicator.size(), count);
      CollectiveCase deviating =
          switch (random.nextInt(form.isRooted() ? 4 : 3)) {
            case 0 ->
                CollectiveCase.of(
                    forms.get((choice + 1) % forms.size()), communicator.size(), count);
            case 1 -> CollectiveCase.of(form, communicator.size(), count + 1);
            case 2 -> common.withReduction(ReferenceReduction.DOUBLE_SUM);
            default -> common.withRoot(communicator.size() - 1);
          };
      CollectiveCase call = deviates ? deviating : common;
      if (random.nextInt(4) > 0) {
        return startCall(call, communicator, storage);
      }
      BatchCase.RankBatch batch =
          new BatchCase(List.of(createCase(seed, communicator), call), List.of())
              .createRankBatch(each -> each.createRankCall(communicator.rank(), storage));
      return communicator
          .startBatch(batch)
          .whenComplete((_, failure) -> checkAndOverwrite(batch, failure));
    };
  }

  private static CollectiveCase createCase(long seed, Communicator communicator) {
    return CollectiveCase.random(
        new SplittableRandom(seed), communicator.size(), MAX_ELEMENT_COUNT);
  }

  private static CompletableFuture<?> startCall(
      CollectiveCase call, Communicator communicator, SpanFactory storage) {
    RankCall part = call.createRankCall(communicator.rank(), storage);
    return part.issue(communicator).whenComplete((_, failure) -> checkAndOverwrite(part, failure));
  }

  private static CompletableFuture<?> startWithForcedAlgorithm(
      CollectiveCase call, Communicator communicator, SpanFactory storage) {
    List<Algorithm> supported =
        Catalogue.of(call.variant().getCollective()).stream().filter(call::isSupportedBy).toList();
    return startCall(
        call,
        communicator.using(supported.get(Math.floorMod(call.seed(), supported.size()))),
        storage);
  }

  /** Runs a batch as a future, and then as a plan. */
  private static CompletableFuture<?> startBatchTwice(
      BatchCase batch, Communicator communicator, SpanFactory storage) {
    Communicator forced = batch.forceAlgorithms(communicator);
    BatchCase.RankBatch calls =
        batch.createRankBatch(call -> call.createRankCall(communicator.rank(), storage));
    Plan plan = forced.planBatch(calls);
    return forced
        .startBatch(calls)
        .thenCompose(_ -> {
          checkAndOverwrite(calls, null);
          return plan.start();
        })
        .whenComplete((_, failure) -> checkAndOverwrite(calls, failure));
  }

  private static void checkAndOverwrite(BatchCase.RankBatch batch, Throwable failure) {
    batch.calls().forEach(call -> checkAndOverwrite(call, failure));
  }

  private static CompletableFuture<?> startPlanTwice(
      CollectiveCase call, Communicator communicator, SpanFactory storage) {
    RankCall part = call.createRankCall(communicator.rank(), storage);
    Plan plan = part.issue(communicator.plans());
    return plan.start()
        .thenCompose(_ -> {
          checkAndOverwrite(part, null);
          return plan.start();
        })
        .whenComplete((_, failure) -> checkAndOverwrite(part, failure));
  }

  /** Overwrites the spans as soon as the future completes, to expose any later access. */
  private static void checkAndOverwrite(RankCall part, Throwable failure) {
    if (failure == null) {
      part.assertResult();
    }
    part.refill();
  }
}
