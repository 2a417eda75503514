/** The internal members of {@code dev.tutti.show}, for Tutti's own modules. */
@NullMarked
package dev.tutti.show.access;

import org.jspecify.annotations.NullMarked;
