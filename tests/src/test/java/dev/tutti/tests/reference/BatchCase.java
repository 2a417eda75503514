package dev.tutti.tests.reference;

import dev.tutti.Batch;
import dev.tutti.Communicator;
import dev.tutti.algorithms.Catalogue;
import dev.tutti.dsl.Algorithm;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** The global description of a batch. Ranks that derive it from one seed agree on every call. */
public record BatchCase(List<CollectiveCase> calls, List<Algorithm> forcedAlgorithms) {
  /** One rank's calls in a batch; used like a {@link RankCall}. */
  public record RankBatch(List<RankCall> calls) implements Consumer<Batch> {
    @Override
    public void accept(Batch batch) {
      calls.forEach(call -> call.issue(batch));
    }

    public void assertResults() {
      calls.forEach(RankCall::assertResult);
    }

    public void refill() {
      calls.forEach(RankCall::refill);
    }
  }

  /** Most calls are short. In every second batch, random algorithms are forced. */
  public static BatchCase random(
      RandomGenerator random, int rankCount, int maxCallCount, int maxCount) {
    List<CollectiveCase> calls = new ArrayList<>();
    for (int remaining = random.nextInt(maxCallCount + 1); remaining > 0; remaining--) {
      calls.add(CollectiveCase.random(random, rankCount, random.nextInt(3) == 0 ? maxCount : 20));
    }
    List<Algorithm> forced = new ArrayList<>();
    if (random.nextBoolean()) {
      for (CollectiveCase call : calls) {
        List<Algorithm> candidates = Catalogue.of(call.variant().getCollective());
        Algorithm algorithm = candidates.get(random.nextInt(candidates.size()));
        if (calls.stream()
            .filter(other -> other.variant().getCollective() == algorithm.collective())
            .allMatch(other -> other.isSupportedBy(algorithm))) {
          forced.add(algorithm);
        }
      }
    }
    return new BatchCase(calls, forced);
  }

  public Communicator forceAlgorithms(Communicator communicator) {
    for (Algorithm algorithm : forcedAlgorithms) {
      communicator = communicator.using(algorithm);
    }
    return communicator;
  }

  public RankBatch createRankBatch(Function<CollectiveCase, RankCall> createRankCall) {
    return new RankBatch(calls.stream().map(createRankCall).toList());
  }
}
