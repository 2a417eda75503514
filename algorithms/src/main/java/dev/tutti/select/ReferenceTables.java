package dev.tutti.select;

/**
 * The selection rules of other libraries, for comparison. Each rule's line must start with {@code
 * collective=}.
 */
final class ReferenceTables {
  static final String SIMGRID =
      """
      tutti-table 1
      # The choices of SimGrid's default selector. Where it defers to Open MPI's selector
      # (alltoall, uneven reduce-scatter) or has no entry, Tutti's default table applies.
      forcing

      barrier=linear
      bcast=binomial
      reduce=linear
      allreduce=linear_binomial
      gather=linear
      scatter=linear
      allgather=linear
      allgatherv=linear
      alltoallv=linear
      reduce_scatter=linear if not uneven
      """;

  static final String MPICH =
      """
      tutti-table 1
      # MPICH's defaults for its nonblocking collectives.
      forcing

      barrier=recexch:radix=2
      scan=recursive_doubling
      exscan=recursive_doubling

      bcast=binomial                    if ranks < 8
      bcast=binomial                    if bytes < 12288
      bcast=scatter_recexch:radix=2     if power_of_two and bytes < 512 KiB
      bcast=scatter_ring

      allreduce=recursive_doubling      if bytes <= 2048
      allreduce=recursive_doubling      if user_op
      allreduce=recursive_doubling      if fewer_elements_than_ranks
      allreduce=halving_doubling

      reduce=binomial                   if bytes <= 2048
      reduce=binomial                   if user_op
      reduce=binomial                   if fewer_elements_than_ranks
      reduce=halving_gather

      allgather=recexch:radix=2         if power_of_two and total_bytes < 512 KiB
      allgather=bruck:radix=2           if not power_of_two and total_bytes < 80 KiB
      allgather=ring

      allgatherv=recexch:radix=2        if power_of_two and total_bytes < 512 KiB
      allgatherv=bruck:radix=2          if not power_of_two and total_bytes < 80 KiB
      allgatherv=ring

      alltoall=bruck:radix=2            if ranks >= 8 and bytes <= 2048
      alltoall=scattered                if bytes <= 32 KiB
      alltoall=pairwise
      alltoallv=blocked
      alltoallw=blocked

      # Both need a commutative op; an ordered one gets what the default table gives.
      reduce_scatter=recursive_halving  if total_bytes < 512 KiB
      reduce_scatter=pairwise

      gather=binomial
      scatter=binomial
      gatherv=linear
      scatterv=linear
      """;

  private ReferenceTables() {}
}
