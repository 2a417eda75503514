/** The mutable state of operations, contexts and peers, guarded by the engine's lock. */
@NullMarked
package dev.tutti.engine.state;

import org.jspecify.annotations.NullMarked;
