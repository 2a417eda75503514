/** Implements {@link dev.tutti.Communicator}, with its splits and its memory allocation. */
@NullMarked
package dev.tutti.internal.communicator;

import org.jspecify.annotations.NullMarked;
