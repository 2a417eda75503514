/** The frame format, and the limits that all ranks share. */
@NullMarked
package dev.tutti.engine.wire;

import org.jspecify.annotations.NullMarked;
