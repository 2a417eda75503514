/**
 * Exchanges the ranks' bootstrap records over sockets or between threads, and connects the
 * transport.
 */
@NullMarked
package dev.tutti.launch.rendezvous;

import org.jspecify.annotations.NullMarked;
