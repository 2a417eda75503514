/** Hash functions that are consistent across ranks. */
@NullMarked
package dev.tutti.hash;

import org.jspecify.annotations.NullMarked;
