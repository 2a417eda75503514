/** Implements {@link dev.tutti.Halo}: finds the owners of ghosts, and binds fields to schedules. */
@NullMarked
package dev.tutti.internal.halo;

import org.jspecify.annotations.NullMarked;
