/** Executes schedules: matches messages, and moves them by the eager and rendezvous protocols. */
@NullMarked
package dev.tutti.engine.protocol;

import org.jspecify.annotations.NullMarked;
