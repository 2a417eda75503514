/** Checks the arguments of a call, compiles it, and starts it on the engine. */
@NullMarked
package dev.tutti.internal.call;

import org.jspecify.annotations.NullMarked;
