package dev.tutti.dsl;

/**
 * The order of association in which the default algorithms reduce, so that the bits of a result
 * depend only on the inputs and the rank count. Its leaves are the ranks, in order.
 *
 * <p><b>Reduce, allreduce, reduce-scatter.</b> Let Q be the largest power of two up to the rank
 * count P. The first 2(P − Q) ranks combine in pairs, which leaves Q values, and a perfect binary
 * tree combines those. For P = 6 that is {@code ((0 1)(2 3))(4 5)}, for P = 5 {@code ((0 1) 2)(3
 * 4)}. Recursive doubling and halving evaluate this tree without modification.
 *
 * <p><b>Scans.</b> A prefix of n ranks splits after the largest power of two below n, and so do its
 * parts. For n = 7 that is {@code ((0 1)(2 3))((4 5) 6)}, regardless of the rank count.
 */
public final class CanonicalTree {
  private CanonicalTree() {}

  /**
   * Returns the first rank of the right operand of the node that covers the ranks from {@code
   * first} (inclusive) to {@code end} (exclusive), which must be at least two.
   */
  public static int split(Collective collective, int size, int first, int end) {
    if (collective == Collective.SCAN || collective == Collective.EXSCAN || end - first == 2) {
      return first + Integer.highestOneBit(end - first - 1);
    }
    int pairs = size - Integer.highestOneBit(size);
    int middle = (countValuesBelow(first, pairs) + countValuesBelow(end, pairs)) >>> 1;
    return middle + Math.min(middle, pairs);
  }

  private static int countValuesBelow(int rank, int pairs) {
    return rank - Math.min(rank / 2, pairs);
  }
}
