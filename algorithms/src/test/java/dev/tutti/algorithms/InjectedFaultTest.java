package dev.tutti.algorithms;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Peer;
import dev.tutti.dsl.Trait;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import dev.tutti.verify.Finding;
import dev.tutti.verify.Finding.Fault;
import dev.tutti.verify.Scenario;
import dev.tutti.verify.Sweep;
import dev.tutti.verify.access.VerifierAccess;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Verification detects incorrect algorithms, and correct ones that were miscompiled. */
class InjectedFaultTest {
  private static List<Fault> findFaults(Algorithm algorithm) {
    return IntStream.rangeClosed(1, 5)
        .boxed()
        .flatMap(ranks -> Sweep.of(algorithm, ranks).stream())
        .flatMap(scenario -> scenario.verify().findings().stream())
        .map(Finding::fault)
        .distinct()
        .toList();
  }

  @ParameterizedTest
  @EnumSource
  void emptyAlgorithmFailsVerification(Collective collective) {
    assertThat(findFaults(Algorithm.of(collective, "idle", _ -> {})))
        .containsExactly(collective == Collective.BARRIER ? Fault.EARLY_EXIT : Fault.WRONG_RESULT);
  }

  @Test
  void findsFalseCanonicalTreeTrait() {
    assertThat(findFaults(Catalogue.parse("scan=chain").promising(Trait.CANONICAL_TREE)))
        .containsExactly(Fault.WRONG_TREE);
  }

  @Test
  void findsUndeclaredCommutativityRestriction() {
    Algorithm.Body ownInputFirst =
        me -> {
          me.multicast(me.input(), me.others());
          me.copy(me.input(), me.output());
          me.others().forEach(peer -> peer.receiveAndReduce(me.output()));
        };
    assertThat(findFaults(Algorithm.of(Collective.ALLREDUCE, "naive", ownInputFirst)))
        .containsExactly(Fault.WRONG_ORDER);
  }

  @Test
  void findsMessagesThatDependOnInPlace() {
    Algorithm.Body signalsInPlace =
        me -> {
          me.copy(me.inputBlocks().at(0), me.outputBlocks().at(0));
          for (Peer peer : me.others()) {
            peer.send(me.inputBlocks().of(peer));
            peer.receive(me.outputBlocks().of(peer));
            if (me.call().inPlace()) {
              peer.signal();
              peer.awaitSignal();
            }
          }
        };
    assertThat(findFaults(Algorithm.of(Collective.ALLTOALL, "chatty", signalsInPlace)))
        .containsExactly(Fault.UNMATCHED);
  }

  /** Shifts each operand of each step of one rank in turn, by one element. */
  @ParameterizedTest
  @MethodSource("dev.tutti.algorithms.CatalogueProofTest#catalogue")
  void findsAnyShiftedOperand(Algorithm algorithm) {
    Scenario scenario = Scenario.of(algorithm, 5, 80);
    List<Schedule> schedules = VerifierAccess.compileAllRanks(scenario);
    Schedule original = schedules.get(2);
    for (int index = 0; index < original.size(); index++) {
      Step s = original.getSteps().get(index);
      for (int operand = 0; operand < 3 && s.bytes() != 0; operand++) {
        OperandAddress[] addresses = {s.target(), s.left(), s.right()};
        if (addresses[operand].slot() < OperandAddress.SCRATCH_SLOT) {
          continue;
        }
        addresses[operand] =
            new OperandAddress(addresses[operand].slot(), addresses[operand].offset() + 8);
        List<Step> steps = new ArrayList<>(original.getSteps());
        steps.set(
            index,
            new Step(
                s.kind(),
                s.peer(),
                s.ordinal(),
                s.bytes(),
                addresses[0],
                addresses[1],
                addresses[2],
                s.reducer(),
                s.items(),
                s.gate(),
                s.after()));
        List<Schedule> mutated = new ArrayList<>(schedules);
        mutated.set(2, new Schedule(steps, original.getScratchBytes()));
        assertThat(VerifierAccess.verify(scenario, mutated).findings())
            .as("operand %d of %s", operand, s)
            .isNotEmpty();
      }
    }
  }
}
