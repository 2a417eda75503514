/** The operands of collectives: typed views of memory, their layouts, and reduction ops. */
@NullMarked
package dev.tutti.data;

import org.jspecify.annotations.NullMarked;
