/** Records running jobs: per-rank logs, the assembled trace and its picture, and JFR events. */
@NullMarked
package dev.tutti.trace;

import org.jspecify.annotations.NullMarked;
