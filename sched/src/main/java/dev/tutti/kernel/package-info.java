/** Reduction and conversion kernels. The public API is {@code dev.tutti.data}. */
@NullMarked
package dev.tutti.kernel;

import org.jspecify.annotations.NullMarked;
