package dev.tutti.cli.measure.workload;

import dev.tutti.dsl.Collective;

/**
 * The sizes of one rank's input and output in a collective, and the ranks that contribute to its
 * output.
 *
 * @param termCount the number of ranks whose values are summed in each output element
 * @param firstSource the lowest rank whose value goes into the first block of an output
 */
record OperandShape(int inputBlockCount, int outputBlockCount, int termCount, int firstSource) {
  static OperandShape of(Collective collective, int rank, int rankCount, int root) {
    int ifRoot = rank == root ? 1 : 0;
    return switch (collective) {
      case BARRIER -> new OperandShape(0, 0, 1, 0);
      case BCAST -> new OperandShape(ifRoot, 1 - ifRoot, 1, root);
      case REDUCE -> new OperandShape(1, ifRoot, rankCount, 0);
      case ALLREDUCE -> new OperandShape(1, 1, rankCount, 0);
      case SCAN -> new OperandShape(1, 1, rank + 1, 0);
      case EXSCAN -> new OperandShape(1, Math.min(rank, 1), rank, 0);
      case GATHER, GATHERV -> new OperandShape(1, ifRoot * rankCount, 1, 0);
      case SCATTER, SCATTERV -> new OperandShape(ifRoot * rankCount, 1, 1, root);
      case ALLGATHER, ALLGATHERV -> new OperandShape(1, rankCount, 1, 0);
      case ALLTOALL, ALLTOALLV, ALLTOALLW -> new OperandShape(rankCount, rankCount, 1, 0);
      case REDUCE_SCATTER -> new OperandShape(rankCount, 1, rankCount, 0);
      case HALO, ROUTE -> throw new IllegalArgumentException(collective + " is not dense");
    };
  }
}
