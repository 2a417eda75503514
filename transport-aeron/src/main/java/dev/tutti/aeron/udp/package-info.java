/** Frames between hosts, over Aeron UDP. */
@NullMarked
package dev.tutti.aeron.udp;

import org.jspecify.annotations.NullMarked;
