package dev.tutti.internal.job;

import dev.tutti.Attempt;
import java.util.List;

record DefaultAttempt(int index, List<Integer> previousRanks) implements Attempt {
  @Override
  public int getIndex() {
    return index;
  }

  @Override
  public int getPreviousRank(int rank) {
    if (rank < 0 || rank >= previousRanks.size()) {
      throw new IllegalArgumentException(
          "rank is %d, but must be 0 to %d in attempt %d"
              .formatted(rank, previousRanks.size() - 1, index));
    }
    return previousRanks.get(rank);
  }

  @Override
  public String toString() {
    return "attempt " + index;
  }
}
