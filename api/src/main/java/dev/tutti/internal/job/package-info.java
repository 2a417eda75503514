/** Starts and shuts down the ranks of a {@link dev.tutti.Job}. */
@NullMarked
package dev.tutti.internal.job;

import org.jspecify.annotations.NullMarked;
