/** Notifies the listeners of finished operations, and runs callbacks that may block. */
@NullMarked
package dev.tutti.engine.completion;

import org.jspecify.annotations.NullMarked;
