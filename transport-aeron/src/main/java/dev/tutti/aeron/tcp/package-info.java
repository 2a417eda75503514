/** Large payloads between hosts, over TCP streams. */
@NullMarked
package dev.tutti.aeron.tcp;

import org.jspecify.annotations.NullMarked;
