/** Finds out whether any thread of this JVM can still make a call. */
@NullMarked
package dev.tutti.engine.census;

import org.jspecify.annotations.NullMarked;
