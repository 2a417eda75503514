/** Point-to-point calls, and collectives on objects. */
@NullMarked
package dev.tutti.internal.message;

import org.jspecify.annotations.NullMarked;
