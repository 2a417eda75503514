/** Frames between the ranks of one host, over Aeron IPC. */
@NullMarked
package dev.tutti.aeron.ipc;

import org.jspecify.annotations.NullMarked;
