/**
 * Whole programs on Tutti, and their expected results. Each has a counterpart on MPI, with the same
 * decomposition and arithmetic, in bench/peers/programs.
 */
@NullMarked
package dev.tutti.bench.programs;

import org.jspecify.annotations.NullMarked;
