/** The source DAG of one rank, and the compiler that lowers it to a schedule. */
@NullMarked
package dev.tutti.compile;

import org.jspecify.annotations.NullMarked;
