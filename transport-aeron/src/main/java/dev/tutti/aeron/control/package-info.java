/** The TCP connections to rank 0, which carry control messages and detect lost ranks. */
@NullMarked
package dev.tutti.aeron.control;

import org.jspecify.annotations.NullMarked;
