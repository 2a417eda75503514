/** The control messages that ranks exchange on the slow path, and their encoding. */
@NullMarked
package dev.tutti.engine.control;

import org.jspecify.annotations.NullMarked;
