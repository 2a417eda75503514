/** Implements {@link dev.tutti.Route} and the other sparse exchanges. */
@NullMarked
package dev.tutti.internal.route;

import org.jspecify.annotations.NullMarked;
