package dev.tutti.compile;

import dev.tutti.schedule.Schedule;
import java.util.List;

/**
 * A schedule and the DAG that it was compiled from.
 *
 * @param origins for each step, the indices of the {@code sourceDag} vertices that it implements
 */
public record CompilationResult(Dag sourceDag, Schedule schedule, List<List<Integer>> origins) {}
