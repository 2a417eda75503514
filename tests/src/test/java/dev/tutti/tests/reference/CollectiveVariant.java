package dev.tutti.tests.reference;

import dev.tutti.dsl.Collective;

/** The methods of {@code Collectives}, with the block structure of their input and output. */
public enum CollectiveVariant {
  BARRIER(BlockStructure.ONE, BlockStructure.ONE),
  BCAST(BlockStructure.ONE, BlockStructure.ONE),
  REDUCE(BlockStructure.ONE, BlockStructure.ONE),
  ALLREDUCE(BlockStructure.ONE, BlockStructure.ONE),
  SCAN(BlockStructure.ONE, BlockStructure.ONE),
  EXSCAN(BlockStructure.ONE, BlockStructure.ONE),
  GATHER(BlockStructure.ONE, BlockStructure.EVEN),
  GATHERV(BlockStructure.ONE, BlockStructure.UNEVEN),
  SCATTER(BlockStructure.EVEN, BlockStructure.ONE),
  SCATTERV(BlockStructure.UNEVEN, BlockStructure.ONE),
  ALLGATHER(BlockStructure.ONE, BlockStructure.EVEN),
  ALLGATHERV(BlockStructure.ONE, BlockStructure.UNEVEN),
  ALLTOALL(BlockStructure.EVEN, BlockStructure.EVEN),
  ALLTOALLV(BlockStructure.UNEVEN, BlockStructure.UNEVEN),
  ALLTOALLW(BlockStructure.UNEVEN, BlockStructure.UNEVEN),
  REDUCE_SCATTER(BlockStructure.EVEN, BlockStructure.ONE),
  REDUCE_SCATTERV(BlockStructure.UNEVEN, BlockStructure.ONE);

  /** Whether a span holds one block, or one per rank of equal or variable size. */
  enum BlockStructure {
    ONE,
    EVEN,
    UNEVEN
  }

  final BlockStructure in;
  final BlockStructure out;

  CollectiveVariant(BlockStructure in, BlockStructure out) {
    this.in = in;
    this.out = out;
  }

  public Collective getCollective() {
    return this == REDUCE_SCATTERV ? Collective.REDUCE_SCATTER : Collective.valueOf(name());
  }

  public boolean isReduction() {
    return getCollective().reduces();
  }

  public boolean isRooted() {
    return getCollective().rooted();
  }

  boolean isFromRoot() {
    return this == BCAST || this == SCATTER || this == SCATTERV;
  }

  boolean isToRoot() {
    return this == REDUCE || this == GATHER || this == GATHERV;
  }
}
