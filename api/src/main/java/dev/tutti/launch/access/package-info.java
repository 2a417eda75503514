/** The internal members of {@code dev.tutti.launch}, for Tutti's own modules. */
@NullMarked
package dev.tutti.launch.access;

import org.jspecify.annotations.NullMarked;
