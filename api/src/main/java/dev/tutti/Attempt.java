package dev.tutti;

/** One entry into the body of {@link Job#runElastic}. It is equal on all ranks. */
public interface Attempt {
  /** What {@link #getPreviousRank} returns for a process that was not in the attempt before. */
  int NEW_PROCESS = -1;

  /** 0 for the first attempt, and 1 more after each recovery. */
  int getIndex();

  /**
   * Returns the number that {@code rank} of this attempt had in the attempt before, or {@link
   * #NEW_PROCESS}. In attempt 0 it returns {@code rank}.
   *
   * @throws IllegalArgumentException if this attempt has no such rank
   */
  int getPreviousRank(int rank);
}
