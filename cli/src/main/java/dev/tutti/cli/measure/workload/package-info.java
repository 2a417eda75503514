/**
 * Benchmark cases, and the workloads that run them through the public API and check the results.
 */
@NullMarked
package dev.tutti.cli.measure.workload;

import org.jspecify.annotations.NullMarked;
