/** Sums doubles with a single rounding, for {@code exactSum}. */
@NullMarked
package dev.tutti.internal.sum;

import org.jspecify.annotations.NullMarked;
