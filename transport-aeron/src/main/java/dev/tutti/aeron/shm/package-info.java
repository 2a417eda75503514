/** The memory that the ranks of a host share, and its allocator. */
@NullMarked
package dev.tutti.aeron.shm;

import org.jspecify.annotations.NullMarked;
