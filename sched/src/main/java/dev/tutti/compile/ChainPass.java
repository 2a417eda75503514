package dev.tutti.compile;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jgrapht.Graph;
import org.jgrapht.Graphs;
import org.jgrapht.graph.DefaultEdge;

/**
 * Links short local steps that wait for the same messages into a chain, in which each step depends
 * only on the one before it. The engine runs a chain in one loop, whereas queueing a step costs
 * more than copying a few numbers. No step waits for a message that it did not wait for before.
 */
final class ChainPass {
  /**
   * What the steps of a chain have in common.
   *
   * @param awaitedSteps the messages and long steps from which a path of short steps leads here
   * @param feedsSend keeps a send from waiting for steps that it does not need
   */
  private record ChainKey(Set<StepNode> awaitedSteps, boolean feedsSend) {}

  private record StepChain(Set<StepNode> awaitedSteps, List<StepNode> steps) {}

  private final Graph<StepNode, DefaultEdge> graph;
  private final Map<ChainKey, StepChain> chainsByKey = new LinkedHashMap<>();
  private final IdentityHashMap<StepNode, StepChain> chainsByStep = new IdentityHashMap<>();

  private ChainPass(Graph<StepNode, DefaultEdge> graph) {
    this.graph = graph;
  }

  /** {@code steps} are in topological order, and may include some that have been removed. */
  static void apply(
      Graph<StepNode, DefaultEdge> graph, List<StepNode> steps, Predicate<IrNode> isShort) {
    var pass = new ChainPass(graph);
    for (StepNode step : steps) {
      if (graph.containsVertex(step) && isShort.test(step.node)) {
        pass.addToChain(step);
      }
    }
    pass.replaceEdges();
  }

  private void addToChain(StepNode step) {
    Set<StepNode> awaitedSteps = new HashSet<>();
    for (StepNode earlier : Graphs.predecessorListOf(graph, step)) {
      StepChain chain = chainsByStep.get(earlier);
      awaitedSteps.addAll(chain == null ? Set.of(earlier) : chain.awaitedSteps);
    }
    StepChain chain =
        chainsByKey.computeIfAbsent(
            new ChainKey(awaitedSteps, step.feedsSend),
            _ -> new StepChain(awaitedSteps, new ArrayList<>()));
    chain.steps.add(step);
    chainsByStep.put(step, chain);
  }

  /** Moves each edge into a chain to its first step, and each edge out of it to its last. */
  private void replaceEdges() {
    for (DefaultEdge edge : List.copyOf(graph.edgeSet())) {
      StepNode source = graph.getEdgeSource(edge);
      StepNode target = graph.getEdgeTarget(edge);
      StepChain sourceChain = chainsByStep.get(source);
      StepChain targetChain = chainsByStep.get(target);
      if (sourceChain == null && targetChain == null) {
        continue;
      }
      graph.removeEdge(edge);
      if (sourceChain != targetChain) {
        StepNode last = sourceChain == null ? source : sourceChain.steps.getLast();
        graph.addEdge(
            last, targetChain == null ? target : targetChain.steps.getFirst(), new DefaultEdge());
        target.gate = target.gate == source ? last : target.gate;
      }
    }
    for (StepChain chain : chainsByKey.values()) {
      for (int index = 1; index < chain.steps.size(); index++) {
        graph.addEdge(chain.steps.get(index - 1), chain.steps.get(index), new DefaultEdge());
        // So that the sort keeps the chain together.
        chain.steps.get(index).programIndex = chain.steps.getFirst().programIndex;
      }
    }
  }
}
