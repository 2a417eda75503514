/** The internal members of {@code dev.tutti.verify}, for Tutti's own modules. */
@NullMarked
package dev.tutti.verify.access;

import org.jspecify.annotations.NullMarked;
