/** Pictures of the schedules of all ranks, which can be printed or written to a file. */
@NullMarked
package dev.tutti.show;

import org.jspecify.annotations.NullMarked;
