package dev.tutti.select;

/**
 * The table named {@code default}. It is source code rather than a resource, because opening a
 * JVM's first resource would add 10 ms to every start. Each rule's line must start with {@code
 * collective=}.
 */
final class DefaultTable {
  static final String TEXT =
      """
      tutti-table 1
      # The first rule that matches a call and can serve it wins. Floats pass over algorithms
      # that do not reduce in the canonical tree, so each reduction ends with one that does.

      # Two ranks.

      barrier=one_round               if ranks <= 2
      bcast=linear                    if ranks <= 2
      reduce=linear                   if ranks <= 2
      allreduce=one_round             if ranks <= 2 and bytes <= 32 KiB
      allreduce=one_round             if ranks <= 2 and udp and bytes <= 256 KiB
      allreduce=direct                if ranks <= 2
      scan=one_round                  if ranks <= 2
      exscan=one_round                if ranks <= 2
      gather=linear                   if ranks <= 2
      scatter=linear                  if ranks <= 2
      allgather=linear                if ranks <= 2
      allgatherv=linear               if ranks <= 2
      alltoall=linear                 if ranks <= 2
      reduce_scatter=direct           if ranks <= 2

      # One host with more ranks than cores, where every round costs context switches.

      barrier=one_round               if crowded and hosts = 1 and ranks <= 4
      barrier=linear                  if crowded and hosts = 1
      bcast=linear                    if crowded and hosts = 1
      reduce=linear                   if crowded and hosts = 1
      allreduce=one_round             if crowded and hosts = 1 and ranks <= 4 and bytes <= 1 KiB
      allreduce=linear                if crowded and hosts = 1 and bytes <= 32 KiB
      allreduce=direct                if crowded and hosts = 1 and ranks <= 8
      scan=chain                      if crowded and hosts = 1 and bytes > 2 KiB
      exscan=chain                    if crowded and hosts = 1 and bytes > 2 KiB
      scan=sklansky                   if crowded and hosts = 1
      exscan=sklansky                 if crowded and hosts = 1
      gather=linear                   if crowded and hosts = 1
      scatter=linear                  if crowded and hosts = 1
      allgather=star                  if crowded and hosts = 1 and ranks > 4 and ranks <= 32 and bytes <= 256
      allgatherv=star                 if crowded and hosts = 1 and ranks > 4 and ranks <= 32 and bytes <= 256
      alltoall=star                   if crowded and hosts = 1 and ranks > 4 and ranks <= 32 and bytes <= 256
      reduce_scatter=linear           if crowded and hosts = 1 and ranks > 4 and ranks <= 32 and bytes <= 512
      allgather=linear                if crowded and hosts = 1 and ranks <= 32
      allgatherv=linear               if crowded and hosts = 1 and ranks <= 32
      alltoall=linear                 if crowded and hosts = 1 and ranks <= 32
      reduce_scatter=direct           if crowded and hosts = 1 and ranks <= 32

      # Hosts with several ranks each, where only one of them need cross the network.

      allreduce=two_level             if hosts > 1 and ranks_per_host > 1 and bytes <= 64 KiB
      allreduce=reduce_bcast          if crowded and hosts > 1 and ranks <= 8 and ranks_per_host > 1 and in_blocks and bytes > 4 KiB
      allreduce=recursive_doubling    if hosts > 1 and ranks_per_host > 1 and bytes <= 64 KiB
      bcast=two_level                 if hosts > 1 and ranks_per_host > 1 and bytes <= 256 KiB
      bcast=two_level:fanout=1,segment=262144 if hosts > 1 and hosts <= 4 and ranks_per_host > 1
      allgather=two_level             if hosts > 1 and hosts <= 8 and ranks_per_host > 1 and bytes <= 16 KiB
      allgatherv=two_level            if hosts > 1 and hosts <= 8 and ranks_per_host > 1 and bytes <= 16 KiB
      alltoall=two_level              if hosts > 1 and ranks <= 64 and ranks_per_host > 1 and bytes <= 256
      reduce_scatter=two_level        if hosts > 1 and ranks <= 32 and ranks_per_host > 1 and in_blocks and bytes <= 16 KiB

      # With few ranks on a host, one of them keeps up with the local work of long calls too.
      allgather=two_level             if hosts > 1 and hosts <= 4 and ranks_per_host > 1 and ranks_per_host <= 2
      reduce_scatter=two_level        if hosts > 1 and hosts <= 4 and ranks_per_host > 1 and ranks_per_host <= 2 and in_blocks

      # A host's ranks share its link, so long calls take algorithms that put little on it.
      allreduce=halving_doubling      if hosts > 1 and ranks_per_host > 1 and in_blocks
      reduce=halving_gather           if hosts > 1 and ranks_per_host > 1 and in_blocks and ranks > 6 and bytes > 32 KiB
      bcast=scatter_ring              if hosts > 1 and ranks_per_host > 1 and in_blocks and ranks > 6 and ranks <= 64 and bytes > 256 KiB
      bcast=binomial                  if hosts > 1 and ranks_per_host > 1 and in_blocks and ranks > 6 and bytes > 32 KiB
      allgather=ring                  if hosts > 1 and ranks_per_host > 1 and in_blocks and bytes > 16 KiB
      allgatherv=ring                 if hosts > 1 and ranks_per_host > 1 and in_blocks and bytes > 16 KiB
      reduce_scatter=ring             if hosts > 1 and ranks_per_host > 1 and in_blocks and ranks > 6 and bytes > 16 KiB
      reduce_scatter=butterfly        if hosts > 1 and ranks_per_host > 1 and in_blocks and ranks > 6 and bytes > 16 KiB

      # All other jobs. These rules condense tutti tune --simulate: on 4, 6, 16, 24 and 64 ranks
      # with the parameters for shared memory, and for UDP on 6 and 32 ranks with
      # L=5000,o=2000,g=2000,G=0.4,O=0.25. Near ties go to the simpler algorithm.

      barrier=one_round               if ranks <= 4
      barrier=one_round               if udp and ranks <= 6
      barrier=dissemination:radix=4

      bcast=linear                    if ranks <= 4 and bytes <= 2 KiB
      bcast=knomial:radix=4           if bytes <= 2 KiB
      bcast=knomial:radix=4           if udp and bytes <= 32 KiB
      bcast=binomial                  if bytes <= 16 KiB
      bcast=chain                     if ranks <= 6 and bytes > 256 KiB
      bcast=chain:segment=16384       if not udp and ranks <= 24 and bytes > 256 KiB
      bcast=scatter_recexch           if power_of_two
      bcast=scatter_recexch:radix=8

      reduce=linear                   if ranks <= 6 and bytes <= 1 KiB
      reduce=linear                   if udp and ranks <= 6 and bytes <= 8 KiB
      reduce=knomial:radix=4          if bytes <= 1 KiB
      reduce=binomial                 if bytes <= 4 KiB
      reduce=binomial                 if udp and bytes <= 32 KiB
      reduce=direct                   if not power_of_two and ranks <= 24
      reduce=halving_gather

      allreduce=one_round             if ranks <= 6 and bytes <= 256
      allreduce=one_round             if udp and ranks <= 6 and bytes <= 8 KiB
      allreduce=recexch:radix=4       if power_of_two and bytes <= 64
      allreduce=recursive_doubling    if bytes <= 2 KiB
      allreduce=recursive_doubling    if udp and bytes <= 32 KiB
      allreduce=halving_doubling      if power_of_two
      allreduce=direct                if ranks <= 24 and bytes > 16 KiB
      allreduce=circulant
      allreduce=halving_doubling

      scan=one_round                  if ranks <= 6 and bytes <= 64
      scan=one_round                  if udp and ranks <= 6 and bytes <= 8 KiB
      scan=chain:segment=16384        if ranks <= 64 and bytes > 256 KiB
      scan=recursive_doubling

      exscan=one_round                if ranks <= 6 and bytes <= 64
      exscan=one_round                if udp and ranks <= 6 and bytes <= 8 KiB
      exscan=chain:segment=16384      if ranks <= 64 and bytes > 256 KiB
      exscan=recursive_doubling

      gather=knomial:radix=4          if ranks > 6 and bytes <= 4 KiB
      gather=linear
      gatherv=linear

      scatter=knomial:radix=4         if ranks > 6 and bytes <= 4 KiB
      scatter=linear
      scatterv=linear

      allgather=linear                if ranks <= 4
      allgather=recexch:radix=4       if power_of_two and bytes <= 16 KiB
      allgather=bruck:radix=4         if bytes <= 4 KiB
      allgather=linear                if ranks <= 16
      allgather=ring

      allgatherv=linear               if ranks <= 4
      allgatherv=recexch:radix=4      if power_of_two and bytes <= 16 KiB
      allgatherv=bruck:radix=4        if bytes <= 4 KiB
      allgatherv=linear               if ranks <= 16
      allgatherv=ring

      alltoall=bruck:radix=4          if ranks > 6 and bytes <= 1 KiB
      alltoall=linear                 if ranks <= 64
      alltoall=scattered

      alltoallv=linear                if ranks <= 64
      alltoallv=scattered

      alltoallw=linear                if ranks <= 64
      alltoallw=scattered

      reduce_scatter=direct           if ranks <= 6
      reduce_scatter=direct           if not udp and ranks <= 24 and bytes > 4 KiB
      reduce_scatter=recursive_halving if power_of_two
      reduce_scatter=circulant
      reduce_scatter=butterfly

      halo=direct
      route=direct
      """;

  private DefaultTable() {}
}
