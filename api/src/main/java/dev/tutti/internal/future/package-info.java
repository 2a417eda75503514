/** The futures of calls, the stages derived from them, and how their callbacks run. */
@NullMarked
package dev.tutti.internal.future;

import org.jspecify.annotations.NullMarked;
