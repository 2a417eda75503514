/** Performance targets, the trials that they require, and the measured samples. */
@NullMarked
package dev.tutti.bench.model;

import org.jspecify.annotations.NullMarked;
