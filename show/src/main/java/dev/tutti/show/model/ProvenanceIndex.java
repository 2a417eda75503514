package dev.tutti.show.model;

import static java.util.Objects.requireNonNull;

import dev.tutti.schedule.OperandAddress;
import dev.tutti.show.model.Drawing.OutputBlock;
import dev.tutti.show.model.Drawing.ProvenanceNode;
import dev.tutti.verify.model.OutputRange;
import dev.tutti.verify.model.Provenance;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** Flattens the verifier's provenance graph into a list, in which blocks share equal nodes. */
final class ProvenanceIndex {
  static final int MAX_BLOCKS = 70_000;

  private final List<ProvenanceNode> nodes = new ArrayList<>();
  private final Map<ProvenanceNode, Integer> indexByNode = new HashMap<>();
  private final IdentityHashMap<Provenance, Integer> indexByProvenance = new IdentityHashMap<>();
  private final Map<Integer, List<OutputBlock>> blocks = new HashMap<>();

  ProvenanceIndex(List<OutputRange> outputs, StepFormatter formatter) {
    for (OutputRange output : outputs) {
      var range = output.expected();
      String memory =
          formatter.formatMemory(new OperandAddress(range.slot(), range.offset()), range.bytes());
      blocks
          .computeIfAbsent(range.rank(), _ -> new ArrayList<>())
          .add(
              new OutputBlock(
                  memory,
                  range.bytes(),
                  output.value().toString(),
                  intern(output.provenance()),
                  output.isCorrect() ? null : range.value().toString()));
    }
  }

  List<ProvenanceNode> nodes() {
    return nodes;
  }

  List<OutputBlock> getBlocks(int rank) {
    return blocks.getOrDefault(rank, List.of());
  }

  /**
   * Returns the index of {@code last}. Iterative, because a chain can be thousands of steps long.
   */
  private int intern(Provenance last) {
    Deque<Provenance> pending = new ArrayDeque<>(List.of(last));
    while (!pending.isEmpty()) {
      Provenance provenance = pending.element();
      List<Provenance> unindexed =
          provenance.sources().stream()
              .filter(source -> !indexByProvenance.containsKey(source))
              .toList();
      if (unindexed.isEmpty()) {
        int step = provenance.stepIndex();
        var node =
            new ProvenanceNode(
                provenance.rank(),
                step == Provenance.NO_STEP ? null : step,
                provenance.sources().stream().map(indexByProvenance::get).toList());
        indexByProvenance.put(pending.pop(), indexByNode.computeIfAbsent(node, this::append));
      } else {
        unindexed.forEach(pending::push);
      }
    }
    return requireNonNull(indexByProvenance.get(last));
  }

  private int append(ProvenanceNode node) {
    nodes.add(node);
    return nodes.size() - 1;
  }
}
