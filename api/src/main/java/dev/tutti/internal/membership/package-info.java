/** The protocol by which the processes of an elastic job agree on who is left. It does no I/O. */
@NullMarked
package dev.tutti.internal.membership;

import org.jspecify.annotations.NullMarked;
