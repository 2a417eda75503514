package dev.tutti.trace;

import static dev.tutti.trace.OperationRecord.NEVER;

import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.Step;
import dev.tutti.show.model.JobDetails.TracedCall;
import dev.tutti.show.model.JobDetails.UnmatchedMessage;
import dev.tutti.show.model.JobDetails.WaitGroup;
import dev.tutti.verify.StepId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Who waits for whom at the end of a trace, or at the time of the failure that ended it. Ranks that
 * wait in the same calls form one vertex, which keeps the graph of a large job small.
 */
final class WaitForGraph {
  private static final int MAX_LISTED_CALLS = 3;

  private record GroupKey(List<TracedCall> calls, int pendingCount) {}

  /** The pending calls of one rank. */
  private static final class RankState {
    final List<TracedCall> pendingCalls = new ArrayList<>();
    final BitSet awaited = new BitSet();
    boolean awaitsAnyRank;
  }

  private final JobTrace trace;
  private final List<TracedOperation> operations;
  private final HistoryGaps gaps;
  private final List<RankState> states;
  private final Map<Integer, TracedCall> lastCalls = new HashMap<>();

  WaitForGraph(JobTrace trace, List<TracedOperation> operations, HistoryGaps gaps) {
    this.trace = trace;
    this.operations = operations;
    this.gaps = gaps;
    states = Stream.generate(RankState::new).limit(trace.ranks()).toList();
    long[] finalFailures = findFinalFailureTimes();
    long[] lastStarts = new long[trace.ranks()];
    for (TracedOperation operation : operations) {
      for (OperationRecord record : operation.records()) {
        int rank = record.rank();
        if (record.end() == NEVER
            || (hasFailed(record)
                && record.start() <= finalFailures[rank]
                && finalFailures[rank] <= record.end())) {
          states.get(rank).pendingCalls.add(operation.toCall(record));
          addProbedRank(record);
        } else if (record.start() >= lastStarts[rank] && !hasFailed(record)) {
          lastStarts[rank] = record.start();
          lastCalls.put(rank, operation.toCall(record));
        }
      }
      if (operation.isIncomplete()) {
        addAwaitedRanks(operation);
      }
    }
  }

  /** Returns by rank the time of the first failure after which no call succeeded. */
  private long[] findFinalFailureTimes() {
    long[] lastSuccesses = new long[trace.ranks()];
    for (OperationRecord record : trace.parts()) {
      if (!record.failed()) {
        lastSuccesses[record.rank()] = Math.max(lastSuccesses[record.rank()], record.start());
      }
    }
    long[] times = new long[trace.ranks()];
    Arrays.fill(times, Long.MAX_VALUE);
    for (OperationRecord record : trace.parts()) {
      if (hasFailed(record) && record.end() >= lastSuccesses[record.rank()]) {
        times[record.rank()] = Math.min(times[record.rank()], record.end());
      }
    }
    return times;
  }

  private static boolean hasFailed(OperationRecord record) {
    return record.failed() && !record.getDetails().cancelled();
  }

  private void addProbedRank(OperationRecord record) {
    Integer probedRank = record.getDetails().probedRank();
    if (probedRank != null) {
      addEdge(record.rank(), probedRank);
    }
  }

  private void addAwaitedRanks(TracedOperation operation) {
    for (StepId step : operation.listBlockedSteps()) {
      List<TracedCall> calls = states.get(step.rank()).pendingCalls;
      if (!calls.isEmpty() && calls.getLast().operation() == operation.number) {
        addEdge(step.rank(), operation.getStep(step).peer());
      }
    }
  }

  private void addEdge(int rank, int peer) {
    if (peer < 0) {
      states.get(rank).awaitsAnyRank = true;
    } else {
      states.get(rank).awaited.set(peer);
    }
  }

  /** Returns the ranks that wait, and those that they wait for. */
  List<WaitGroup> listGroups() {
    var awaitedRanks = new BitSet();
    states.forEach(state -> awaitedRanks.or(state.awaited));
    Map<GroupKey, BitSet> members = new LinkedHashMap<>();
    for (int rank = 0; rank < trace.ranks(); rank++) {
      if (!states.get(rank).pendingCalls.isEmpty() || awaitedRanks.get(rank)) {
        members.computeIfAbsent(createKey(rank), _ -> new BitSet()).set(rank);
      }
    }
    List<GroupKey> keys = List.copyOf(members.keySet());
    List<BitSet> ranks = List.copyOf(members.values());
    List<BitSet> awaited = ranks.stream().map(this::collectAwaitedRanks).toList();
    int[] groupOfRank = new int[trace.ranks()];
    for (int group = 0; group < ranks.size(); group++) {
      for (int rank : ranks.get(group).stream().toArray()) {
        groupOfRank[rank] = group;
      }
    }
    List<List<Integer>> successors =
        IntStream.range(0, keys.size())
            .mapToObj(group ->
                awaited.get(group).stream()
                    .map(rank -> groupOfRank[rank])
                    .filter(other -> other != group)
                    .distinct()
                    .boxed()
                    .toList())
            .toList();
    return IntStream.range(0, keys.size())
        .mapToObj(group ->
            new WaitGroup(
                ranks.get(group).stream().boxed().toList(),
                keys.get(group).calls,
                keys.get(group).pendingCount,
                awaited.get(group).stream().boxed().toList(),
                ranks.get(group).stream().anyMatch(rank -> states.get(rank).awaitsAnyRank),
                successors.get(group),
                isInCycle(group, successors)))
        .toList();
  }

  private GroupKey createKey(int rank) {
    List<TracedCall> calls = states.get(rank).pendingCalls;
    TracedCall lastCall = lastCalls.get(rank);
    return calls.isEmpty()
        ? new GroupKey(lastCall == null ? List.of() : List.of(lastCall), 0)
        : new GroupKey(calls.stream().limit(MAX_LISTED_CALLS).toList(), calls.size());
  }

  /** Waits within a group only pass a delay on, so they are kept only if there are no others. */
  private BitSet collectAwaitedRanks(BitSet members) {
    var awaited = new BitSet();
    members.stream().forEach(rank -> awaited.or(states.get(rank).awaited));
    var outside = (BitSet) awaited.clone();
    outside.andNot(members);
    return outside.isEmpty() ? awaited : outside;
  }

  private static boolean isInCycle(int group, List<List<Integer>> successors) {
    var reached = new BitSet();
    List<Integer> pending = new ArrayList<>(List.of(group));
    while (!pending.isEmpty() && !reached.get(group)) {
      for (int next : successors.get(pending.removeLast())) {
        if (!reached.get(next)) {
          reached.set(next);
          pending.add(next);
        }
      }
    }
    return reached.get(group);
  }

  /** Returns the messages that were sent, and for which the receiver made no matching call. */
  List<UnmatchedMessage> listUnmatchedMessages() {
    List<UnmatchedMessage> messages = new ArrayList<>();
    for (TracedOperation operation : operations) {
      for (OperationRecord record : operation.records()) {
        for (int index = 0; index < record.stepCount(); index++) {
          Step step = operation.getStep(new StepId(record.rank(), index));
          if (step.kind() == Opcode.SEND
              && record.stepStart(index) != NEVER
              && isUnmatched(operation, record, step)) {
            messages.add(
                new UnmatchedMessage(
                    record.rank(), step.peer(), step.bytes(), operation.toCall(record)));
          }
        }
      }
    }
    return messages;
  }

  private boolean isUnmatched(TracedOperation operation, OperationRecord sender, Step send) {
    OperationRecord receiver = operation.findRecord(send.peer());
    if (receiver == null) {
      return !gaps.mayHaveLostRecord(send.peer(), operation);
    }
    if (!operation.isIncomplete() || receiver.getDetails().stepsOmitted()) {
      return false;
    }
    var receive = operation.getSchedule(send.peer()).findReceive(sender.rank(), send.ordinal());
    return receive == null
        || (receiver.stepStart(receive.index()) == NEVER
            && (receive.bytes() != send.bytes() || receiver.differsFrom(sender)));
  }
}
