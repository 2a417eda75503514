/** Untyped memory regions and the copies between them. The public API is {@code dev.tutti.data}. */
@NullMarked
package dev.tutti.memory;

import org.jspecify.annotations.NullMarked;
