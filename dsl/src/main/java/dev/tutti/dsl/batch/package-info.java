/** Prepares the calls of a batch for merging, so that all ranks join the same messages. */
@NullMarked
package dev.tutti.dsl.batch;

import org.jspecify.annotations.NullMarked;
