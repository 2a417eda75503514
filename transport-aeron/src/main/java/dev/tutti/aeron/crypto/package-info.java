/** The keys of a job, and the authenticated encryption of all traffic between its hosts. */
@NullMarked
package dev.tutti.aeron.crypto;

import org.jspecify.annotations.NullMarked;
