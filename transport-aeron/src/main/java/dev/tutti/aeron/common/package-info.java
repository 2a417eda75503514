/**
 * What all parts of the transport use: the embedded driver, the host topology, directories and
 * errors.
 */
@NullMarked
package dev.tutti.aeron.common;

import org.jspecify.annotations.NullMarked;
