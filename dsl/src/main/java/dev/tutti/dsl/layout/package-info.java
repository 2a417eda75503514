/** The mapping from a collective's input and output blocks to a schedule's slots. */
@NullMarked
package dev.tutti.dsl.layout;

import org.jspecify.annotations.NullMarked;
