package dev.tutti.verify;

import static dev.tutti.verify.model.OperandRole.LEFT;
import static dev.tutti.verify.model.OperandRole.RIGHT;
import static dev.tutti.verify.model.OperandRole.TARGET;
import static dev.tutti.verify.model.ScheduleGraph.NONE;

import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Schedule;
import dev.tutti.verify.Finding.Fault;
import dev.tutti.verify.model.IntervalMap;
import dev.tutti.verify.model.IntervalMap.LabeledInterval;
import dev.tutti.verify.model.MemoryAccess;
import dev.tutti.verify.model.OperandRole;
import dev.tutti.verify.model.ScheduleGraph;
import dev.tutti.verify.model.Specification;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Checks one rank's memory accesses: they are within bounds, they write only outputs and scratch,
 * and the rank's own edges order every pair of conflicting steps. It deliberately shares no code
 * with the compiler's dependence analysis, so that one bug cannot affect both.
 */
final class RaceChecker {
  /** The last writer of a range, and a linked list of its readers since then, latest first. */
  private record AccessChain(int writer, int reader, @Nullable AccessChain earlier) {
    static final AccessChain UNUSED = new AccessChain(NONE, NONE, null);
  }

  private final ScheduleGraph graph;
  private final Specification specification;
  private final FindingCollector findings;
  private final int rank;
  private final Schedule schedule;
  private final HappensBefore happensBefore;
  private final IntervalMap<AccessChain> histories = new IntervalMap<>();
  private final IntervalMap<Boolean> outputs = new IntervalMap<>();

  RaceChecker(
      ScheduleGraph graph, Specification specification, FindingCollector findings, int rank) {
    this.graph = graph;
    this.specification = specification;
    this.findings = findings;
    this.rank = rank;
    schedule = graph.schedule(rank);
    happensBefore = new HappensBefore(schedule);
  }

  void check(List<Specification.SlotValue> expected) {
    for (Specification.SlotValue part : expected) {
      outputs.put(part.start(), part.start() + part.bytes(), true);
    }
    for (int step = 0; step < schedule.size(); step++) {
      happensBefore.setCurrentStep(step);
      for (OperandRole operand : OperandRole.values()) {
        for (MemoryAccess access : MemoryAccess.of(graph, toVertex(step), operand)) {
          check(step, access, operand == TARGET);
        }
      }
    }
  }

  private void check(int step, MemoryAccess access, boolean writes) {
    boolean scratch = access.slot() == OperandAddress.SCRATCH_SLOT;
    long size = scratch ? schedule.getScratchBytes() : specification.bytes(rank, access.slot());
    if (access.offset() < 0 || access.bytes() < 0 || access.bytes() > size - access.offset()) {
      String text =
          describeAccessType(writes)
              + access.describe(specification)
              + ", but the slot has "
              + size
              + " B";
      findings.add(Fault.OUT_OF_BOUNDS, text, toVertex(step));
      return;
    }
    if (writes && !scratch) {
      checkIsOutput(step, access);
    }
    for (LabeledInterval<AccessChain> range : histories.get(access.start(), access.end())) {
      AccessChain history = Objects.requireNonNullElse(range.label(), AccessChain.UNUSED);
      int conflictingStep = findConflictingStep(step, writes, history);
      if (conflictingStep != NONE) {
        String text = describeAccessType(writes) + access.restrictTo(range).describe(specification);
        text += " in a race with " + graph.describe(toVertex(conflictingStep));
        findings.add(Fault.RACE, text, toVertex(step), toVertex(conflictingStep));
      }
      if (!writes) {
        histories.put(range.start(), range.end(), new AccessChain(history.writer, step, history));
      } else if (history.reader == step) {
        checkOverlap(step, access);
      }
    }
    if (writes) {
      histories.put(access.start(), access.end(), new AccessChain(step, NONE, null));
    }
  }

  private void checkIsOutput(int step, MemoryAccess access) {
    for (LabeledInterval<Boolean> range : outputs.get(access.start(), access.end())) {
      if (range.label() == null) {
        String text =
            "writes "
                + access.restrictTo(range).describe(specification)
                + ", which is not an output";
        findings.add(Fault.STRAY_WRITE, text, toVertex(step));
      }
    }
  }

  /** A step may write memory that it reads only if it reduces into exactly one of its operands. */
  private void checkOverlap(int step, MemoryAccess target) {
    Opcode kind = schedule.getInstruction(step).kind();
    boolean allowed = kind == Opcode.REDUCE || kind == Opcode.RECEIVE_REDUCE;
    for (OperandRole operand : List.of(LEFT, RIGHT)) {
      for (MemoryAccess source : MemoryAccess.of(graph, toVertex(step), operand)) {
        long distance = Math.abs(source.start() - target.start());
        allowed &= distance == 0 || distance >= target.bytes();
      }
    }
    if (!allowed) {
      String text = "writes " + target.describe(specification) + ", which overlaps what it reads";
      findings.add(Fault.OVERLAP, text, toVertex(step));
    }
  }

  /**
   * Returns an earlier step that conflicts with {@code step} and is not ordered before it, or NONE.
   */
  private int findConflictingStep(int step, boolean writes, AccessChain latest) {
    for (AccessChain history = latest; writes && history != null; history = history.earlier) {
      if (isUnordered(history.reader, step)) {
        return history.reader;
      }
    }
    return isUnordered(latest.writer, step) ? latest.writer : NONE;
  }

  private boolean isUnordered(int earlier, int step) {
    return earlier != NONE && earlier != step && !happensBefore.precedesCurrentStep(earlier);
  }

  private int toVertex(int step) {
    return graph.vertex(rank, step);
  }

  private static String describeAccessType(boolean writes) {
    return writes ? "writes " : "reads ";
  }
}
