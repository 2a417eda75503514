/** Tutti's side of the comparison of non-contiguous spans, with views and with manual packing. */
@NullMarked
package dev.tutti.bench.views;

import org.jspecify.annotations.NullMarked;
