/** The internal members of {@code dev.tutti.data}, for Tutti's own modules. */
@NullMarked
package dev.tutti.data.access;

import org.jspecify.annotations.NullMarked;
