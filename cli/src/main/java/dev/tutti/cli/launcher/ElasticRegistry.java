package dev.tutti.cli.launcher;

import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.cli.launcher.RegistryServer.RegistryCall;
import dev.tutti.internal.membership.Member;
import dev.tutti.launch.check.LaunchException;
import dev.tutti.launch.elastic.RegistryReply;
import dev.tutti.launch.elastic.RegistryRequest.RegistryRequestType;
import dev.tutti.launch.process.RankAssignment;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The launcher's side of an elastic job. It introduces the founders to each other, tells a loss
 * from a failure, and starts a replacement when the survivors ask for one. The processes agree on
 * the members by themselves, as under any launcher. It is idle for a job that is not elastic.
 */
final class ElasticRegistry {
  private enum SlotState {
    /** Its process runs outside {@code runElastic}. */
    OUTSIDE,
    /** Its process waits for the other founders, or to be admitted. */
    JOINED,
    MEMBER,
    LOST,
    /** It has no process, and will get none. */
    VACANT
  }

  private static final class RankSlot {
    final RankAssignment assignment;
    Process process;
    Member member;
    SlotState state = SlotState.OUTSIDE;

    RankSlot(RankAssignment assignment, Process process) {
      this.assignment = assignment;
      this.process = process;
      this.member = new Member(assignment.rank(), 0, 0);
    }

    boolean isUnadmittedReplacement() {
      return member.incarnation() > 0 && (state == SlotState.OUTSIDE || state == SlotState.JOINED);
    }
  }

  private final RankProcesses processes;
  private final RestartBudget restartBudget;
  private final Duration startupTimeout;
  private final boolean replacing;
  private final List<RankSlot> slots = new ArrayList<>();
  private final Queue<RegistryCall> waitingCalls = new ArrayDeque<>();
  private String secret = "";
  private String error = "";
  private long waitStartNs;

  /** Whether the founders have been introduced, and no process has left since. */
  private boolean running;

  /** A replacement runs {@code main} from the start, so it can only join the first elastic job. */
  private boolean firstJobEnded;

  ElasticRegistry(RankProcesses processes, RestartBudget restartBudget, Duration startupTimeout) {
    this.processes = processes;
    this.restartBudget = restartBudget;
    this.startupTimeout = startupTimeout;
    replacing = !restartBudget.isExhausted();
  }

  void addRank(RankAssignment assignment, Process process) {
    slots.add(new RankSlot(assignment, process));
  }

  /** Whether any process has called {@code runElastic}. */
  boolean isElastic() {
    return !secret.isEmpty();
  }

  boolean hasRunningProcess() {
    return slots.stream()
        .anyMatch(slot -> slot.state != SlotState.LOST && slot.state != SlotState.VACANT);
  }

  /** Whether no process is left that could go on with the job. */
  boolean hasLostAllMembers() {
    return running ? listSlots(SlotState.MEMBER).isEmpty() : !firstJobEnded && !hasRunningProcess();
  }

  /** Whether the job can go on without the process that has exited. */
  boolean isLoss(RankExit exit) throws IOException {
    if (!isElastic() || exit.isCausedByException()) {
      return false;
    }
    RankSlot slot = findSlot(exit);
    return switch (slot.state) {
      case JOINED, MEMBER -> true;
      default -> !firstJobEnded && (exit.isCausedBySignal() || slot.member.incarnation() > 0);
    };
  }

  void onExit(RankExit exit, boolean isLoss) {
    findSlot(exit).state = isLoss ? SlotState.LOST : SlotState.VACANT;
  }

  /** A slot's index is its rank only in an elastic job, whose ranks do not share JVMs. */
  private RankSlot findSlot(RankExit exit) {
    return slots.stream()
        .filter(slot -> slot.assignment.equals(exit.assignment()))
        .findFirst()
        .orElseThrow();
  }

  void onCall(RegistryCall call) {
    if (!isElastic()) {
      secret = HexFormat.of().formatHex(JobKeys.generateRandomBytes(JobKeys.SECRET_BYTES));
    }
    RankSlot slot = slots.get(call.request().slot());
    if (slot.process.pid() != call.request().pid() || !slot.process.isAlive() || !error.isEmpty()) {
      sendReply(call, List.of());
      return;
    }
    boolean waits =
        switch (call.request().type()) {
          case JOIN -> {
            int port = call.request().members().getFirst().port();
            slot.member = new Member(slot.member.slot(), slot.member.incarnation(), port);
            slot.state = SlotState.JOINED;
            yield !running;
          }
          case REPORT_ADMISSION -> {
            slot.state = SlotState.MEMBER;
            yield false;
          }
          case REPLACE -> true;
          case LEAVE -> {
            slot.state = SlotState.OUTSIDE;
            running = false;
            firstJobEnded = true;
            yield false;
          }
        };
    if (waits) {
      waitStartNs = waitingCalls.isEmpty() ? System.nanoTime() : waitStartNs;
      waitingCalls.add(call);
    } else {
      sendReply(call, List.of());
    }
  }

  /** Answers the calls that can now be answered. Call it after each event, and periodically. */
  void serveWaitingCalls() throws IOException {
    while (!waitingCalls.isEmpty()) {
      RegistryCall call = waitingCalls.element();
      boolean joining = call.request().type() == RegistryRequestType.JOIN;
      List<RankSlot> candidates = joining ? slots : listAbsentSlots(call.request().members());
      List<Integer> awaitedRanks = replaceLostRanks(candidates, joining);
      if (!awaitedRanks.isEmpty()) {
        if (System.nanoTime() - waitStartNs > startupTimeout.toNanos()) {
          rejectCalls(
              String.valueOf(
                  LaunchException.forMissingRanks(awaitedRanks, startupTimeout, "").getMessage()));
        }
        return;
      }
      List<RankSlot> joined = candidates.stream().filter(s -> s.state == SlotState.JOINED).toList();
      List<Member> members = joined.stream().map(slot -> slot.member).toList();
      if (joining) {
        running = true;
        joined.forEach(slot -> slot.state = SlotState.MEMBER);
        sendReplies(members);
      } else {
        sendReply(waitingCalls.remove(), members);
      }
    }
  }

  /** Returns the ranks whose process has yet to join, or to exit so that it can be replaced. */
  private List<Integer> replaceLostRanks(List<RankSlot> candidates, boolean joining)
      throws IOException {
    var awaitedRanks = new ArrayList<Integer>();
    for (RankSlot slot : candidates) {
      boolean replaceable = !firstJobEnded && !restartBudget.isExhausted();
      if (slot.state == SlotState.LOST && replaceable) {
        restartBudget.recordRestart("rank " + slot.assignment.rank());
        slot.process = processes.startRank(slot.assignment);
        slot.member = new Member(slot.member.slot(), slot.member.incarnation() + 1, 0);
        slot.state = SlotState.OUTSIDE;
        waitStartNs = System.nanoTime();
      }
      if (slot.state == SlotState.OUTSIDE
          || (slot.state == SlotState.MEMBER && (joining || replaceable))) {
        awaitedRanks.add(slot.assignment.rank());
      }
    }
    return awaitedRanks;
  }

  /** Fails the waiting calls and all later ones, because the job has failed or was cancelled. */
  void rejectCalls(String reason) {
    if (error.isEmpty()) {
      error = reason;
      sendReplies(List.of());
      // These have nothing to save, and wait for members that will not admit them.
      slots.stream()
          .filter(slot -> running && slot.isUnadmittedReplacement())
          .forEach(slot -> slot.process.toHandle().destroyForcibly());
    }
  }

  private List<RankSlot> listSlots(SlotState state) {
    return slots.stream().filter(slot -> slot.state == state).toList();
  }

  private List<RankSlot> listAbsentSlots(List<Member> members) {
    Set<Integer> present = members.stream().map(Member::slot).collect(Collectors.toSet());
    return slots.stream().filter(slot -> !present.contains(slot.assignment.rank())).toList();
  }

  private void sendReplies(List<Member> members) {
    waitingCalls.forEach(call -> sendReply(call, members));
    waitingCalls.clear();
  }

  private void sendReply(RegistryCall call, List<Member> members) {
    int incarnation = slots.get(call.request().slot()).member.incarnation();
    call.reply().complete(new RegistryReply(error, secret, incarnation, replacing, members));
  }
}
