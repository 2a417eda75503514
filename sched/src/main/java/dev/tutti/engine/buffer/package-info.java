/** Pools of native memory, and leases on memory that peers read. */
@NullMarked
package dev.tutti.engine.buffer;

import org.jspecify.annotations.NullMarked;
