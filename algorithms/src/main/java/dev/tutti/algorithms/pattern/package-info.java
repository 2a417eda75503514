/**
 * Communication patterns that several built-in algorithms share. Costs are for the busiest rank,
 * with P ranks, n bytes in the vector or in one block, radix k, and s segments.
 */
@NullMarked
package dev.tutti.algorithms.pattern;

import org.jspecify.annotations.NullMarked;
