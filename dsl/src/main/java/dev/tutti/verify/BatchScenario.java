package dev.tutti.verify;

import dev.tutti.compile.BatchCompiler;
import dev.tutti.compile.BatchMember;
import dev.tutti.compile.MessageRounds;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.access.DslAccess;
import dev.tutti.dsl.batch.MemberPlanner;
import dev.tutti.dsl.layout.SlotLayout;
import dev.tutti.schedule.Schedule;
import dev.tutti.verify.model.ScheduleGraph;
import dev.tutti.verify.model.Specification;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The calls of one batch, made on every rank. It is compiled as a communicator compiles a batch, so
 * its proof covers the joined messages.
 *
 * @param calls dense collectives on the same ranks
 */
public record BatchScenario(List<Scenario> calls) {
  /** The verifier gives each slot 2^48 bytes of one 64-bit address space. */
  private static final int MAX_SLOTS = Short.MAX_VALUE;

  public BatchScenario {
    calls = List.copyOf(calls);
    if (calls.isEmpty()) {
      throw new IllegalArgumentException("calls is empty, but a batch scenario needs a call");
    }
    for (Scenario call : calls) {
      if (!call.algorithm().collective().dense()) {
        throw new IllegalArgumentException("a batch has only dense collectives, not " + call);
      }
      if (call.ranks() != calls.getFirst().ranks()) {
        throw new IllegalArgumentException(
            "the calls differ in their rank count: %s; %s".formatted(calls.getFirst(), call));
      }
    }
  }

  public static BatchScenario of(Scenario... calls) {
    return new BatchScenario(List.of(calls));
  }

  /** Compiles and verifies the merged schedules of all ranks, on the calling thread. */
  public Verdict verify() {
    Specification specification = createSpecification();
    return Verdict.of(compileSchedules(), specification, _ -> List.of());
  }

  /** Compiles the merged schedules, for the simulator. */
  public Ensemble ensemble() {
    return new Ensemble(new ScheduleGraph(compileSchedules(), (_, _) -> 0));
  }

  private List<Schedule> compileSchedules() {
    Placement placement = calls.getFirst().placement();
    List<List<BatchMember>> membersByRank =
        Stream.<List<BatchMember>>generate(ArrayList::new).limit(placement.size()).toList();
    int firstSlot = 0;
    long stepCount = 0;
    for (int callIndex = 0; callIndex < calls.size(); callIndex++) {
      Scenario scenario = calls.get(callIndex);
      List<Schedule> schedules = scenario.compile();
      stepCount += schedules.stream().mapToLong(Schedule::size).sum();
      if (stepCount > Scenario.MAX_STEPS) {
        throw new IllegalArgumentException(
            "the first %d calls take %,d steps; the limit is %,d"
                .formatted(callIndex + 1, stepCount, Scenario.MAX_STEPS));
      }
      MemberPlanner planner = createPlanner(scenario);
      Optional<List<MessageRounds>> allRounds = planner.analyzeRounds(scenario.call(0));
      for (int rank = 0; rank < placement.size(); rank++) {
        Call call = scenario.call(rank);
        MessageRounds rounds =
            allRounds.isPresent() ? allRounds.get().get(rank) : MessageRounds.createEmpty();
        Schedule schedule = planner.fitSchedule(call, rank, schedules.get(rank), rounds).schedule();
        long longCallBytes = MemberPlanner.getLongCallBytes(call);
        membersByRank
            .get(rank)
            .add(
                new BatchMember(
                    schedule, rounds, longCallBytes, firstSlot, callIndex, scenario.algorithm()));
      }
      firstSlot += scenario.getSlotLayout(0).getSlotCount();
    }
    return membersByRank.stream()
        .map(members -> BatchCompiler.compile(members, MemberPlanner.getMaxPartBytes(placement)))
        .toList();
  }

  private static MemberPlanner createPlanner(Scenario scenario) {
    Algorithm algorithm = scenario.algorithm();
    return new MemberPlanner(
        algorithm,
        scenario.placement(),
        (call, rank) -> DslAccess.compile(algorithm, call, rank, scenario.placement()).schedule());
  }

  /** Each call has its own slots, and the reducer with its index. */
  private Specification createSpecification() {
    List<String> slotNames = new ArrayList<>();
    int[] firstSlots = new int[calls.size()];
    for (int callIndex = 0; callIndex < calls.size(); callIndex++) {
      firstSlots[callIndex] = slotNames.size();
      for (String name : calls.get(callIndex).getSlotLayout(0).getSlotNames()) {
        slotNames.add(SlotLayout.getBatchSlotName(callIndex, name));
      }
      if (slotNames.size() > MAX_SLOTS) {
        throw new IllegalArgumentException(
            "the first %d calls have %,d spans and blocks; the limit is %,d"
                .formatted(callIndex + 1, slotNames.size(), MAX_SLOTS));
      }
    }
    var specification = new Specification(calls.getFirst().ranks(), slotNames);
    for (int callIndex = 0; callIndex < calls.size(); callIndex++) {
      new DenseSpecificationBuilder(
              calls.get(callIndex), specification, firstSlots[callIndex], callIndex)
          .build();
    }
    return specification;
  }
}
