package dev.tutti.compile;

import dev.tutti.compile.RangeMap.ValueRange;
import dev.tutti.schedule.Opcode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Defers every copy, and redirects its readers to the source. Bytes are copied only if the source
 * is about to be overwritten while the target is live, if an operand would otherwise not be
 * contiguous, or if the target is in the caller's memory.
 *
 * <p>Invariant: the source of a deferred copy is never the target of another.
 */
final class CopyPropagationPass {
  /** A copy that has not been emitted yet. */
  private record DeferredCopy(Extent target, Extent source, List<Integer> origins) {
    Extent mapToSource(Extent part) {
      return source.slice(part.offset() - target.offset(), part.bytes());
    }

    Extent mapToTarget(Extent part) {
      return target.slice(part.offset() - source.offset(), part.bytes());
    }
  }

  private final RangeMap<DeferredCopy> copiesByTarget = new RangeMap<>();

  /** May contain materialized or cancelled copies; {@link #copiesByTarget} is authoritative. */
  private final RangeMap<ConsList<DeferredCopy>> copiesBySource = new RangeMap<>();

  private final RangeMap<Integer> lastReads = new RangeMap<>();
  private final List<Extent> liveOutExtents = new ArrayList<>();
  private final List<IrNode> result = new ArrayList<>();
  private int nodeIndex;

  private CopyPropagationPass() {}

  static List<IrNode> apply(List<IrNode> nodes) {
    var pass = new CopyPropagationPass();
    for (int index = 0; index < nodes.size(); index++) {
      IrNode node = nodes.get(index);
      pass.lastReads.put(node.left, index);
      pass.lastReads.put(node.right, index);
      if (node.updatesTarget()) {
        pass.lastReads.put(node.target, index);
      }
    }
    for (IrNode node : nodes) {
      if (node.opcode == Opcode.COPY && !node.isPinned()) {
        pass.deferCopy(node);
      } else {
        pass.emitNode(node);
      }
      pass.nodeIndex++;
    }
    for (Extent extent : pass.liveOutExtents) {
      pass.materializeCopies(extent);
    }
    return pass.result;
  }

  private void deferCopy(IrNode copy) {
    List<Extent> sources = resolveSources(copy.left);
    if (hasShiftedOverlap(sources, copy.target)) {
      materializeCopies(copy.left);
      sources = List.of(copy.left);
    }
    long offset = 0;
    for (Extent source : sources) {
      Extent target = copy.target.slice(offset, source.bytes());
      offset += source.bytes();
      if (!target.equals(source)) {
        prepareOverwrite(target);
        addDeferredCopy(new DeferredCopy(target, source, copy.origins));
      }
    }
  }

  /** Whether some source overlaps {@code target} at an offset other than its destination. */
  private static boolean hasShiftedOverlap(List<Extent> sources, Extent target) {
    long offset = target.offset();
    for (Extent source : sources) {
      if (source.overlaps(target) && source.offset() != offset) {
        return true;
      }
      offset += source.bytes();
    }
    return false;
  }

  private void emitNode(IrNode node) {
    if (node.opcode == Opcode.COPY && resolveSources(node.left).equals(List.of(node.target))) {
      node.opcode = Opcode.JOIN;
      node.target = Extent.NONE;
      node.left = Extent.NONE;
    }
    if (node.updatesTarget()) {
      materializeCopies(node.target);
    }
    node.left = resolveOperand(node, node.left);
    node.right = resolveOperand(node, node.right);
    prepareOverwrite(node.target);
    result.add(node);
  }

  /** Returns a contiguous extent from which {@code node} can read the value of {@code operand}. */
  private Extent resolveOperand(IrNode node, Extent operand) {
    List<Extent> sources = resolveSources(operand);
    if (sources.size() == 1 && node.canRead(sources.getFirst(), node.target)) {
      return sources.getFirst();
    }
    materializeCopies(operand);
    return operand;
  }

  /** Returns the current locations of the bytes of {@code extent}, with adjacent ones merged. */
  private List<Extent> resolveSources(Extent extent) {
    List<Extent> sources = new ArrayList<>(1);
    for (ValueRange<DeferredCopy> run : copiesByTarget.get(extent)) {
      Extent source = run.value() == null ? run.extent() : run.value().mapToSource(run.extent());
      source.appendTo(sources);
    }
    return sources;
  }

  private void addDeferredCopy(DeferredCopy deferredCopy) {
    copiesByTarget.put(deferredCopy.target, deferredCopy);
    for (ValueRange<ConsList<DeferredCopy>> run : copiesBySource.get(deferredCopy.source)) {
      copiesBySource.put(run.extent(), new ConsList<>(deferredCopy, run.value()));
    }
    if (!deferredCopy.target.isScratch()) {
      liveOutExtents.add(deferredCopy.target);
    }
  }

  /** Materializes the live copies from {@code extent}, and cancels the deferred copies to it. */
  private void prepareOverwrite(Extent extent) {
    for (ValueRange<ConsList<DeferredCopy>> run : copiesBySource.get(extent)) {
      for (@Nullable ConsList<DeferredCopy> copies = run.value();
          copies != null;
          copies = copies.tail()) {
        materializeLiveBytes(copies.head(), copies.head().mapToTarget(run.extent()));
      }
    }
    copiesBySource.put(extent, null);
    copiesByTarget.put(extent, null);
  }

  private void materializeLiveBytes(DeferredCopy deferredCopy, Extent part) {
    for (ValueRange<DeferredCopy> pending : copiesByTarget.get(part)) {
      if (pending.value() == deferredCopy) {
        for (ValueRange<Integer> read : lastReads.get(pending.extent())) {
          if (!part.isScratch() || (read.value() != null && read.value() > nodeIndex)) {
            materializeCopies(read.extent());
          }
        }
        copiesByTarget.put(pending.extent(), null);
      }
    }
  }

  /** Emits the deferred copies to {@code extent}. */
  private void materializeCopies(Extent extent) {
    for (ValueRange<DeferredCopy> run : copiesByTarget.get(extent)) {
      DeferredCopy deferredCopy = run.value();
      if (deferredCopy != null) {
        emitCopy(run.extent(), deferredCopy.mapToSource(run.extent()), deferredCopy.origins);
      }
    }
    copiesByTarget.put(extent, null);
  }

  private void emitCopy(Extent target, Extent source, List<Integer> origins) {
    IrNode last = result.isEmpty() ? null : result.getLast();
    if (last != null
        && last.origins == origins
        && last.target.adjoins(target)
        && last.left.adjoins(source)) {
      last.target = last.target.slice(0, last.target.bytes() + target.bytes());
      last.left = last.left.slice(0, last.target.bytes());
      return;
    }
    var copy = new IrNode(Opcode.COPY, origins);
    copy.target = target;
    copy.left = source;
    result.add(copy);
  }
}
