package dev.tutti.show.model;

import dev.tutti.compile.Dag;
import dev.tutti.compile.DagEdge;
import dev.tutti.compile.DagVertex;
import dev.tutti.compile.DagVertex.MessageId;
import dev.tutti.compile.Extent;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;

/** Converts one rank's source DAG to drawn steps. */
final class SourceDagConverter {
  private SourceDagConverter() {}

  /** {@code locations} has the source line of each vertex, or is empty. */
  static List<DrawnStep> convert(
      Dag dag, List<String> locations, StepFormatter formatter, IntToLongFunction slotSizes) {
    List<Step> steps = dag.vertices().stream().map(vertex -> toStep(vertex, slotSizes)).toList();
    List<List<DagEdge>> edges = dag.deriveEdges();
    List<DrawnStep> vertices = new ArrayList<>();
    for (var vertex : dag.vertices()) {
      Step step = steps.get(vertices.size());
      Map<Integer, String> reasons = new TreeMap<>();
      for (DagEdge edge : edges.get(vertices.size())) {
        String reason =
            switch (edge.reason()) {
              case READ_AFTER_WRITE, WRITE_AFTER_READ, WRITE_AFTER_WRITE ->
                  formatter.explainDependency(steps.get(edge.from()), step, false);
              case AFTER ->
                  step.kind() == Opcode.JOIN
                      ? "the sink lists the earlier step"
                      : "the algorithm places it after the earlier step";
              case SINK -> "a sink or fence waits for all that is written before it";
              case FENCE -> "all that is written after a fence waits for it";
            };
        reasons.merge(
            edge.from(), reason, (one, other) -> one.endsWith(other) ? one : one + "; " + other);
      }
      vertices.add(
          new DrawnStep(
              formatKind(vertex.type()),
              vertex.messages().stream().map(MessageId::peer).toList(),
              step.bytes(),
              formatter.formatAction(step),
              reasons.entrySet().stream()
                  .map(e -> new DrawnStep.StepDependency(e.getKey(), e.getValue()))
                  .toList(),
              List.of(),
              null,
              null,
              null,
              false,
              null,
              locations.isEmpty() ? null : locations.get(vertices.size()),
              null,
              null));
    }
    return vertices;
  }

  private static String formatKind(DagVertex.VertexType type) {
    return switch (type) {
      case MULTICAST -> "multicast";
      case SELECTIVE_SINK -> "selective sink";
      case SINK -> "sink";
      case FENCE -> "fence";
      default -> StepFormatter.formatKind(type.getOpcode());
    };
  }

  /** A vertex's operands have the same meaning as a step's, so one formatter handles both. */
  private static Step toStep(DagVertex vertex, IntToLongFunction slotSizes) {
    long bytes = vertex.bytes();
    if (bytes == Extent.WHOLE_SLOT) {
      bytes =
          slotSizes.applyAsLong(
              (vertex.type().getOpcode().isReceive() ? vertex.target() : vertex.left()).slot());
    }
    return new Step(
        vertex.type().getOpcode(),
        -1,
        0,
        bytes,
        toAddress(vertex.target()),
        toAddress(vertex.left()),
        toAddress(vertex.right()),
        vertex.reducer(),
        null,
        Step.UNGATED,
        List.of());
  }

  private static OperandAddress toAddress(Extent extent) {
    return extent.isEmpty()
        ? OperandAddress.NONE
        : new OperandAddress(extent.slot(), extent.offset());
  }
}
