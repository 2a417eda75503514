/** Starts the JVMs of a job, forwards their output, and supervises them until they exit. */
@NullMarked
package dev.tutti.cli.launcher;

import org.jspecify.annotations.NullMarked;
