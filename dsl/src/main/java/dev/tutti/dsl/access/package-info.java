/** The internal members of {@code dev.tutti.dsl}, for Tutti's own modules. */
@NullMarked
package dev.tutti.dsl.access;

import org.jspecify.annotations.NullMarked;
