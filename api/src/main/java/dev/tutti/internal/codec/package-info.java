/** Serializes objects, and derives the {@link dev.tutti.Codec}s of records. */
@NullMarked
package dev.tutti.internal.codec;

import org.jspecify.annotations.NullMarked;
