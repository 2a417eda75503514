/**
 * The language in which collective algorithms are written. Start at {@link
 * dev.tutti.dsl.Algorithm}.
 */
@NullMarked
package dev.tutti.dsl;

import org.jspecify.annotations.NullMarked;
