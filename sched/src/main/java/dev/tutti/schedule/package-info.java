/** Compiled schedules, which the engine executes, the verifier checks and the visualizer draws. */
@NullMarked
package dev.tutti.schedule;

import org.jspecify.annotations.NullMarked;
