/**
 * The transport of real jobs and its start-up: Aeron for frames, TCP for control messages, and
 * mapped files for spans.
 */
@NullMarked
package dev.tutti.aeron;

import org.jspecify.annotations.NullMarked;
