/** Detects, diagnoses and propagates failures, and shuts a job down. */
@NullMarked
package dev.tutti.engine.fault;

import org.jspecify.annotations.NullMarked;
