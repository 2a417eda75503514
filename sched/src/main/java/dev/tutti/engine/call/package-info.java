/** Immutable descriptions of calls and of their failures. */
@NullMarked
package dev.tutti.engine.call;

import org.jspecify.annotations.NullMarked;
