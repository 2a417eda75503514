/** Detects the launcher from its environment variables. */
@NullMarked
package dev.tutti.launch.detect;

import org.jspecify.annotations.NullMarked;
