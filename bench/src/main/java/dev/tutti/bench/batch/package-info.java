/** Benchmarks of batches, which {@code bench/peers/batchbench.c} implements for MPI. */
@NullMarked
package dev.tutti.bench.batch;

import org.jspecify.annotations.NullMarked;
