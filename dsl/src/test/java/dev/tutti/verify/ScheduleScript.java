package dev.tutti.verify;

import dev.tutti.memory.IndexedItems;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;

/** Builds a schedule step by step without the compiler, so that it can contain faults. */
public final class ScheduleScript {
  public static final int IN = 0;
  public static final int OUT = 1;
  public static final long SCRATCH_BYTES = 64;

  private final List<Step> steps = new ArrayList<>();

  public static List<Schedule> buildSchedules(int ranks, ObjIntConsumer<ScheduleScript> body) {
    List<Schedule> schedules = new ArrayList<>();
    for (int rank = 0; rank < ranks; rank++) {
      var script = new ScheduleScript();
      body.accept(script, rank);
      schedules.add(new Schedule(script.steps, SCRATCH_BYTES));
    }
    return schedules;
  }

  public static OperandAddress in(long offset) {
    return new OperandAddress(IN, offset);
  }

  public static OperandAddress out(long offset) {
    return new OperandAddress(OUT, offset);
  }

  public static OperandAddress scratch(long offset) {
    return new OperandAddress(OperandAddress.SCRATCH_SLOT, offset);
  }

  public int send(int peer, OperandAddress source, long bytes, Integer... after) {
    return addStep(
        Opcode.SEND, peer, bytes, OperandAddress.WIRE, source, OperandAddress.NONE, null, after);
  }

  public int receive(int peer, OperandAddress target, long bytes, Integer... after) {
    return addStep(
        Opcode.RECEIVE, peer, bytes, target, OperandAddress.WIRE, OperandAddress.NONE, null, after);
  }

  public int receiveReduce(
      int peer,
      OperandAddress target,
      OperandAddress left,
      OperandAddress right,
      long bytes,
      Integer... after) {
    return addStep(Opcode.RECEIVE_REDUCE, peer, bytes, target, left, right, null, after);
  }

  public int copy(OperandAddress target, OperandAddress source, long bytes, Integer... after) {
    return addStep(Opcode.COPY, -1, bytes, target, source, OperandAddress.NONE, null, after);
  }

  public int reduce(
      OperandAddress target,
      OperandAddress left,
      OperandAddress right,
      long bytes,
      Integer... after) {
    return addStep(Opcode.REDUCE, -1, bytes, target, left, right, null, after);
  }

  /** A pack or unpack of 8-byte items. */
  public int addIndexedStep(
      Opcode kind, OperandAddress target, OperandAddress source, int[] indices, Integer... after) {
    return addStep(
        kind,
        -1,
        8L * indices.length,
        target,
        source,
        OperandAddress.NONE,
        new IndexedItems(indices, 8),
        after);
  }

  /** Makes the last step, a receive, be posted only after {@code gate}. */
  public void setGate(int gate) {
    replaceLastStep(steps.getLast().ordinal(), gate);
  }

  /** Sets the message ordinal of the last step. */
  public void setOrdinal(int ordinal) {
    replaceLastStep(ordinal, steps.getLast().gate());
  }

  private void replaceLastStep(int ordinal, int gate) {
    Step s = steps.removeLast();
    steps.add(
        new Step(
            s.kind(),
            s.peer(),
            ordinal,
            s.bytes(),
            s.target(),
            s.left(),
            s.right(),
            0,
            null,
            gate,
            s.after()));
  }

  private int addStep(
      Opcode kind,
      int peer,
      long bytes,
      OperandAddress target,
      OperandAddress left,
      OperandAddress right,
      IndexedItems items,
      Integer... after) {
    int ordinal =
        (int)
            steps.stream()
                .filter(s -> s.peer() == peer && s.kind().isReceive() == kind.isReceive())
                .count();
    steps.add(
        new Step(
            kind,
            peer,
            ordinal,
            bytes,
            target,
            left,
            right,
            0,
            items,
            Step.UNGATED,
            List.of(after)));
    return steps.size() - 1;
  }
}
