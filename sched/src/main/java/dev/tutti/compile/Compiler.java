package dev.tutti.compile;

import dev.tutti.schedule.Schedule;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Compiles a source DAG into a schedule. No pass changes the messages, so ranks may compile the
 * same algorithm differently, as they do when only some of them operate in place.
 */
public final class Compiler {
  /** The optimization passes. Any subset yields a correct schedule. */
  public enum Pass {
    FUSE,
    PROPAGATE_COPIES,
    REMOVE_REDUNDANT_JOINS
  }

  private static final Set<Pass> ALL_PASSES = EnumSet.allOf(Pass.class);

  private Compiler() {}

  public static CompilationResult compile(Dag dag) {
    return compile(dag, ALL_PASSES);
  }

  /** Runs only {@code passes}, so that the effect of each can be tested and measured. */
  public static CompilationResult compile(Dag dag, Set<Pass> passes) {
    List<IrNode> nodes = IrNode.lowerDag(dag);
    if (passes.contains(Pass.FUSE)) {
      nodes = FusionPass.apply(nodes);
    }
    if (passes.contains(Pass.PROPAGATE_COPIES)) {
      nodes = CopyPropagationPass.apply(nodes);
    }
    long scratchBytes = ScratchAllocator.compactScratch(nodes);
    var graph = new StepGraph(nodes, DependenceAnalysis.deriveEdges(nodes));
    if (passes.contains(Pass.REMOVE_REDUNDANT_JOINS)) {
      graph.removeRedundantJoins();
    }

    StepGraph.LoweredSteps lowered = graph.lower();
    return new CompilationResult(
        dag, new Schedule(lowered.steps(), scratchBytes), lowered.origins());
  }
}
