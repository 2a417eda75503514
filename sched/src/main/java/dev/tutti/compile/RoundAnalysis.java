package dev.tutti.compile;

import dev.tutti.schedule.Instruction;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each message of a call the earliest round in which its send is ready and its receive is
 * posted: the longest path to it over all ranks' steps, counted in messages. Linear in the steps.
 */
public final class RoundAnalysis {
  private record RankStep(int rank, Instruction instruction) {}

  private final List<Schedule> schedules;
  private final int[][] pendingCounts;
  private final int[][] rounds;

  /** For each step that is a gate, the sends whose receives it posts. */
  private final IdentityHashMap<Instruction, List<RankStep>> gatedSends = new IdentityHashMap<>();

  private final ArrayDeque<RankStep> readySteps = new ArrayDeque<>();

  private RoundAnalysis(List<Schedule> schedules) {
    this.schedules = schedules;
    pendingCounts = new int[schedules.size()][];
    rounds = new int[schedules.size()][];
    for (int rank = 0; rank < schedules.size(); rank++) {
      pendingCounts[rank] = new int[schedules.get(rank).size()];
      rounds[rank] = new int[schedules.get(rank).size()];
    }
  }

  /**
   * Returns every rank's rounds, or nothing if {@code schedules}, which are in rank order, have an
   * unmatched message or would deadlock without buffering.
   */
  public static Optional<List<MessageRounds>> analyze(List<Schedule> schedules) {
    var analysis = new RoundAnalysis(schedules);
    return analysis.countDependencies() ? analysis.assignRounds() : Optional.empty();
  }

  /** Returns false if a send has no receive. */
  private boolean countDependencies() {
    for (int rank = 0; rank < schedules.size(); rank++) {
      for (int index = 0; index < schedules.get(rank).size(); index++) {
        var step = new RankStep(rank, schedules.get(rank).getInstruction(index));
        Opcode kind = step.instruction.kind();
        int pendingCount = step.instruction.dependencyCount() + (kind.isReceive() ? 1 : 0);
        if (kind == Opcode.SEND) {
          Instruction receive = findReceive(step);
          if (receive == null) {
            return false;
          }
          if (receive.gate() != Step.UNGATED) {
            Instruction gate =
                schedules.get(step.instruction.peer()).getInstruction(receive.gate());
            gatedSends.computeIfAbsent(gate, _ -> new ArrayList<>()).add(step);
            pendingCount++;
          }
        }
        pendingCounts[rank][index] = pendingCount;
        if (pendingCount == 0) {
          readySteps.add(step);
        }
      }
    }
    return true;
  }

  private Optional<List<MessageRounds>> assignRounds() {
    List<MessageRounds> result =
        Stream.generate(MessageRounds::new).limit(schedules.size()).toList();
    int remainingCount = schedules.stream().mapToInt(Schedule::size).sum();
    for (RankStep step; (step = readySteps.poll()) != null; remainingCount--) {
      Instruction instruction = step.instruction;
      int round = rounds[step.rank][instruction.index()];
      for (Instruction successor : instruction.successors()) {
        satisfyDependency(new RankStep(step.rank, successor), round);
      }
      for (RankStep send : gatedSends.getOrDefault(instruction, List.of())) {
        satisfyDependency(send, round);
      }
      if (instruction.kind() == Opcode.SEND) {
        Instruction receive = Objects.requireNonNull(findReceive(step));
        result.get(step.rank).setRound(instruction.step(), round);
        result.get(instruction.peer()).setRound(receive.step(), round);
        satisfyDependency(new RankStep(instruction.peer(), receive), round + 1);
      }
    }
    return remainingCount == 0 ? Optional.of(result) : Optional.empty();
  }

  private void satisfyDependency(RankStep step, int round) {
    int index = step.instruction.index();
    rounds[step.rank][index] = Math.max(rounds[step.rank][index], round);
    if (--pendingCounts[step.rank][index] == 0) {
      readySteps.add(step);
    }
  }

  private @Nullable Instruction findReceive(RankStep send) {
    return schedules
        .get(send.instruction.peer())
        .findReceive(send.rank, send.instruction.ordinal());
  }
}
