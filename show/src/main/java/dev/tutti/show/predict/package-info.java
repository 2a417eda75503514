/** Draws an algorithm from simulated times, without running a job. */
@NullMarked
package dev.tutti.show.predict;

import org.jspecify.annotations.NullMarked;
