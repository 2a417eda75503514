/** A rank's main class, and its interface to {@code tutti run}. */
@NullMarked
package dev.tutti.launch.process;

import org.jspecify.annotations.NullMarked;
