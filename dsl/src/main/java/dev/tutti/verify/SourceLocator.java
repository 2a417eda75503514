package dev.tutti.verify;

import dev.tutti.schedule.Schedule;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Maps a scenario's compiled steps to the source lines that wrote them. It records a rank's DAG
 * again, so only ranks with a fault pay for the stack walks.
 */
final class SourceLocator {
  private final Scenario scenario;
  private final List<Schedule> schedules;
  private final Map<Integer, List<List<String>>> locationsByRank = new HashMap<>();

  SourceLocator(Scenario scenario, List<Schedule> schedules) {
    this.scenario = scenario;
    this.schedules = schedules;
  }

  List<String> locateStep(StepId id) {
    List<List<String>> locations = locationsByRank.computeIfAbsent(id.rank(), this::locateSteps);
    // A schedule that was instantiated from a template may have other steps.
    return locations.size() == schedules.get(id.rank()).size()
        ? locations.get(id.step())
        : List.of();
  }

  private List<List<String>> locateSteps(int rank) {
    List<String> vertexLocations = scenario.locateVertices(rank);
    return vertexLocations.isEmpty()
        ? List.of()
        : scenario.compile(rank).origins().stream()
            .map(origins -> origins.stream().map(vertexLocations::get).distinct().toList())
            .toList();
  }
}
