package dev.tutti.verify;

import static dev.tutti.schedule.OperandAddress.WIRE;
import static dev.tutti.verify.ScheduleScript.IN;
import static dev.tutti.verify.ScheduleScript.OUT;
import static dev.tutti.verify.ScheduleScript.in;
import static dev.tutti.verify.ScheduleScript.out;
import static dev.tutti.verify.ScheduleScript.scratch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.Step;
import dev.tutti.verify.Finding.Fault;
import dev.tutti.verify.model.EquivalenceMode;
import dev.tutti.verify.model.OutputRange;
import dev.tutti.verify.model.Specification;
import dev.tutti.verify.model.SymbolicValue;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.junit.jupiter.api.Test;

/** Injects each kind of fault into an otherwise correct schedule. */
class VerifierTest {
  private static Specification createSpecification(int ranks, long bytes) {
    var specification = new Specification(ranks, List.of("in", "out"));
    for (int rank = 0; rank < ranks; rank++) {
      specification.bindSlot(rank, IN, bytes);
      specification.bindSlot(rank, OUT, bytes);
      specification.addInput(rank, IN, 0, bytes);
    }
    return specification;
  }

  /** Two ranks swap 16 bytes. */
  private static Specification createSwapSpecification() {
    Specification specification = createSpecification(2, 16);
    specification.expectOutput(0, OUT, 0, 16, specification.getInputValue(1, IN, 0));
    specification.expectOutput(1, OUT, 0, 16, specification.getInputValue(0, IN, 0));
    return specification;
  }

  /** Rank 0 gets (r0 + r1) + r2. */
  private static Specification createSumSpecification(EquivalenceMode mode) {
    Specification specification = createSpecification(3, 16);
    SymbolicValue first =
        specification.getInputValue(0, IN, 0).reduce(specification.getInputValue(1, IN, 0), 0);
    specification.expectOutput(
        0, OUT, 0, 16, first.reduce(specification.getInputValue(2, IN, 0), 0));
    specification.setElementBytes(0, 8);
    specification.setEquivalenceMode(0, mode);
    return specification;
  }

  private static Verdict verify(Specification specification, ObjIntConsumer<ScheduleScript> body) {
    return Verdict.of(
        ScheduleScript.buildSchedules(specification.getRankCount(), body),
        specification,
        _ -> List.of());
  }

  private static Finding assertFinds(Fault fault, Verdict verdict) {
    assertThat(verdict.findings()).extracting(Finding::fault).containsOnly(fault);
    return verdict.findings().getFirst();
  }

  private static void exchange(ScheduleScript me, int rank) {
    me.send(1 - rank, in(0), 16);
    me.receive(1 - rank, out(0), 16);
  }

  /** Ranks 1 and 2 send to rank 0, which has their data in scratch after steps 0 and 1. */
  private static Verdict verifySum(EquivalenceMode mode, Consumer<ScheduleScript> root) {
    return verify(
        createSumSpecification(mode),
        (me, rank) -> {
          if (rank > 0) {
            me.send(0, in(0), 16);
          } else {
            me.receive(1, scratch(0), 16);
            me.receive(2, scratch(16), 16);
            root.accept(me);
          }
        });
  }

  @Test
  void provesAnExchangeAndTracesItsOutputs() {
    Verdict verdict = verify(createSwapSpecification(), VerifierTest::exchange);
    assertThat(verdict.findings()).isEmpty();
    OutputRange output = verdict.outputs().getFirst();
    assertThat(output.value()).hasToString("r1.in[0]");
    assertThat(List.of(output.provenance(), output.provenance().sources().getFirst()))
        .map(node -> new StepId(node.rank(), node.stepIndex()))
        .containsExactly(new StepId(0, 1), new StepId(1, 0));
  }

  @Test
  void findsASendWithoutItsReceive() {
    Verdict verdict =
        verify(
            createSwapSpecification(),
            (me, rank) -> {
              exchange(me, rank);
              if (rank == 1) {
                me.send(0, in(0), 0);
              }
            });
    assertThat(assertFinds(Fault.UNMATCHED, verdict))
        .hasToString("rank 1 step 2 (send of 0 B to rank 0) has no receive");
  }

  @Test
  void findsAReceiveWithoutItsSend() {
    Verdict verdict =
        verify(createSwapSpecification(), (me, rank) -> me.receive(1 - rank, out(0), 16));
    assertThat(assertFinds(Fault.UNMATCHED, verdict).text()).endsWith("has no send");
  }

  @Test
  void findsDuplicateSendAndInvalidPeer() {
    assertFinds(
        Fault.UNMATCHED,
        verify(
            createSwapSpecification(),
            (me, rank) -> {
              exchange(me, rank);
              me.send(1 - rank, in(0), 16);
              me.setOrdinal(0);
            }));
    assertFinds(
        Fault.UNMATCHED, verify(createSpecification(2, 16), (me, _) -> me.send(2, in(0), 16)));
  }

  @Test
  void findsMessagesOfDifferentSizes() {
    Verdict verdict =
        verify(
            createSwapSpecification(),
            (me, rank) -> {
              me.send(1 - rank, in(0), rank == 0 ? 8 : 16);
              me.receive(1 - rank, out(0), 16);
            });
    assertThat(assertFinds(Fault.SIZE_MISMATCH, verdict).steps())
        .containsExactly(new StepId(0, 0), new StepId(1, 1));
  }

  @Test
  void sizesWholeSlotStepsFromSlotBindings() {
    ObjIntConsumer<ScheduleScript> whole =
        (me, rank) -> {
          me.send(1 - rank, in(0), Step.WHOLE_SLOT);
          me.receive(1 - rank, out(0), Step.WHOLE_SLOT);
        };
    Specification specification = createSwapSpecification();
    assertThat(verify(specification, whole).findings()).isEmpty();
    specification.bindSlot(0, IN, 24);
    assertFinds(Fault.SIZE_MISMATCH, verify(specification, whole));
  }

  @Test
  void printsTheCycleOfADeadlock() {
    Verdict verdict =
        verify(
            createSwapSpecification(),
            (me, rank) -> me.send(1 - rank, in(0), 16, me.receive(1 - rank, out(0), 16)));
    assertThat(assertFinds(Fault.DEADLOCK, verdict).text())
        .isEqualTo(
            """
            rank 0 step 0 (receive of 16 B from rank 1) deadlocks:
              it waits for rank 1 step 1 (send of 16 B to rank 0)
              which waits for rank 1 step 0 (receive of 16 B from rank 0)
              which waits for rank 0 step 1 (send of 16 B to rank 1)
              which waits for rank 0 step 0 (receive of 16 B from rank 1)\
            """);
  }

  @Test
  void findsADeadlockThatBufferingWouldHide() {
    Verdict verdict =
        verify(
            createSwapSpecification(),
            (me, rank) -> {
              int send = me.send(1 - rank, in(0), 16);
              me.receive(1 - rank, out(0), 16, send);
              me.setGate(send);
            });
    Finding finding = assertFinds(Fault.DEADLOCK, verdict);
    assertThat(finding.steps()).hasSize(4);
    assertThat(finding.text())
        .contains("unless messages are buffered", "the posting of rank 1 step 1");
  }

  @Test
  void findsReceiveWithoutEdgeFromItsGate() {
    assertFinds(
        Fault.DEADLOCK,
        verify(
            createSwapSpecification(),
            (me, rank) -> {
              exchange(me, rank);
              me.setGate(0);
            }));
  }

  @Test
  void anExchangeInPlaceRacesUnlessTheReceiveFollowsTheSend() {
    Specification specification = createSpecification(2, 16);
    for (int rank = 0; rank < 2; rank++) {
      specification.addInput(rank, OUT, 0, 16);
      specification.expectOutput(rank, OUT, 0, 16, specification.getInputValue(1 - rank, OUT, 0));
    }

    Verdict unordered =
        verify(
            specification,
            (me, rank) -> {
              me.send(1 - rank, out(0), 16);
              me.receive(1 - rank, out(0), 16);
            });
    Finding race = assertFinds(Fault.RACE, unordered);
    assertThat(race.steps()).startsWith(new StepId(0, 1), new StepId(0, 0));
    assertThat(race.text()).contains("writes out[0..16)");

    Verdict ordered =
        verify(
            specification,
            (me, rank) -> me.receive(1 - rank, out(0), 16, me.send(1 - rank, out(0), 16)));
    assertThat(ordered.findings()).isEmpty();
  }

  @Test
  void findsAReadThatRacesWithAWriteAndTwoWritesThatRace() {
    assertFinds(
        Fault.RACE,
        verifySum(
            EquivalenceMode.EXACT,
            me -> {
              int first = me.reduce(out(0), in(0), scratch(0), 16, 0);
              me.reduce(out(0), out(0), scratch(16), 16, first);
            }));
    Finding race =
        assertFinds(
            Fault.RACE,
            verify(
                createSwapSpecification(),
                (me, rank) -> {
                  exchange(me, rank);
                  me.copy(out(15), in(0), 1);
                }));
    assertThat(race.text()).contains("out[15..16)");
  }

  @Test
  void findsAReadOfUnwrittenMemory() {
    Verdict verdict =
        verify(
            createSwapSpecification(),
            (me, rank) -> {
              me.send(1 - rank, scratch(0), 16, me.copy(scratch(0), in(0), 12));
              me.receive(1 - rank, out(0), 16);
            });
    assertThat(assertFinds(Fault.UNWRITTEN_READ, verdict).text()).contains("scratch[12..16)");
  }

  @Test
  void findsOutOfBoundsAccess() {
    assertFinds(
        Fault.OUT_OF_BOUNDS,
        verify(createSpecification(1, 16), (me, _) -> me.copy(scratch(0), in(1), 16)));
    assertFinds(
        Fault.OUT_OF_BOUNDS,
        verify(createSpecification(1, 16), (me, _) -> me.copy(scratch(56), in(0), 16)));
    assertFinds(
        Fault.OUT_OF_BOUNDS,
        verify(
            createSpecification(1, 16),
            (me, _) -> me.addIndexedStep(Opcode.PACK, scratch(0), in(0), new int[] {2})));
  }

  @Test
  void findsAWriteToAnInputEvenIfItIsUndone() {
    assertFinds(
        Fault.STRAY_WRITE,
        verify(
            createSpecification(1, 16),
            (me, _) -> me.copy(in(0), scratch(0), 16, me.copy(scratch(0), in(0), 16))));
  }

  @Test
  void findsOperandsThatOverlap() {
    assertFinds(
        Fault.OVERLAP,
        verify(
            createSpecification(1, 16),
            (me, _) -> me.copy(scratch(8), scratch(0), 16, me.copy(scratch(0), in(0), 16))));
    assertFinds(
        Fault.OVERLAP,
        verifySum(EquivalenceMode.EXACT, me -> me.reduce(scratch(8), in(0), scratch(0), 16, 0, 1)));
  }

  @Test
  void findsMissingDataAndWrongOffsets() {
    Verdict missing =
        verify(
            createSwapSpecification(),
            (me, rank) -> {
              me.send(1 - rank, in(0), 8);
              me.receive(1 - rank, out(0), 8);
            });
    assertThat(assertFinds(Fault.WRONG_RESULT, missing).text())
        .startsWith("rank 0 never writes out[8..16)");
    Verdict swapped =
        verify(
            createSwapSpecification(),
            (me, rank) -> {
              for (int half = 0; half < 16; half += 8) {
                me.send(1 - rank, in(half), 8);
                me.receive(1 - rank, out(8 - half), 8);
              }
            });
    assertThat(assertFinds(Fault.WRONG_RESULT, swapped).text())
        .contains("holds    r1.in[0]", "expected r1.in[8]");
  }

  @Test
  void findsAnOperandCountedTwice() {
    assertFinds(
        Fault.WRONG_RESULT,
        verifySum(
            EquivalenceMode.REORDER,
            me ->
                me.reduce(
                    out(0), out(0), scratch(0), 16, me.reduce(out(0), in(0), scratch(0), 16, 0))));
  }

  @Test
  void allowsReorderingOnlyInReorderMode() {
    Consumer<ScheduleScript> reordered =
        me ->
            me.reduce(
                out(0), out(0), scratch(0), 16, 0, me.reduce(out(0), in(0), scratch(16), 16, 1));
    assertThat(verifySum(EquivalenceMode.REORDER, reordered).findings()).isEmpty();
    assertThat(assertFinds(Fault.WRONG_ORDER, verifySum(EquivalenceMode.REGROUP, reordered)).text())
        .contains("rank 0 step 2", "holds    ((r0.in[0] + r2.in[0]) + r1.in[0])");
  }

  @Test
  void rejectsRegroupingInExactMode() {
    Consumer<ScheduleScript> regrouped =
        me ->
            me.reduce(
                out(0), in(0), out(0), 16, me.reduce(out(0), scratch(0), scratch(16), 16, 0, 1));
    assertThat(verifySum(EquivalenceMode.REGROUP, regrouped).findings()).isEmpty();
    assertFinds(Fault.WRONG_TREE, verifySum(EquivalenceMode.EXACT, regrouped));
  }

  @Test
  void findsAReductionOfPartOfAnElement() {
    assertFinds(
        Fault.SPLIT_ELEMENT,
        verifySum(
            EquivalenceMode.EXACT,
            me -> {
              int head = me.reduce(out(0), in(0), scratch(0), 4, 0);
              int tail = me.reduce(out(4), in(4), scratch(4), 12, 0);
              me.reduce(out(0), out(0), scratch(16), 16, 1, head, tail);
            }));
  }

  @Test
  void evaluatesFusedReductionsOfPartialRanges() {
    Verdict verdict =
        verify(
            createSumSpecification(EquivalenceMode.EXACT),
            (me, rank) -> {
              if (rank == 0) {
                int head = me.receiveReduce(1, out(0), in(0), WIRE, 8);
                int tail = me.receiveReduce(1, out(8), in(8), WIRE, 8);
                me.receiveReduce(2, out(0), out(0), WIRE, 16, head, tail);
              } else {
                for (int offset = 0; offset < 16; offset += 8 * rank) {
                  me.send(0, in(offset), 8L * rank);
                }
              }
            });
    assertThat(verdict.findings()).isEmpty();
    assertThat(verdict.outputs().getLast().value())
        .hasToString("((r0.in[8] + r1.in[8]) + r2.in[8])");
  }

  @Test
  void evaluatesPackAndUnpackSteps() {
    Specification specification = createSpecification(1, 24);
    specification.expectOutput(0, OUT, 0, 8, specification.getInputValue(0, IN, 0));
    SymbolicValue twice =
        specification.getInputValue(0, IN, 16).reduce(specification.getInputValue(0, IN, 16), 0);
    specification.expectOutput(
        0, OUT, 8, 8, twice.reduce(specification.getInputValue(0, IN, 0), 0));
    for (int[] indices : new int[][] {{2, 0}, {0, 2}}) {
      Verdict verdict =
          verify(
              specification,
              (me, _) -> {
                int pack = me.addIndexedStep(Opcode.PACK, scratch(0), in(0), indices);
                int unpack =
                    me.addIndexedStep(Opcode.UNPACK, out(0), scratch(0), new int[] {1, 0}, pack);
                me.addIndexedStep(
                    Opcode.UNPACK_REDUCE, out(0), scratch(0), new int[] {1, 1}, unpack);
              });
      assertThat(verdict.proved()).as("%s", verdict).isEqualTo(indices[0] == 2);
    }
  }

  @Test
  void findsEarlyExitFromBarrier() {
    Specification specification = createSpecification(3, 0);
    specification.requireBarrier();
    for (boolean waits : new boolean[] {true, false}) {
      Verdict verdict =
          verify(
              specification,
              (me, rank) -> {
                int first = me.receive((rank + 2) % 3, out(0), 0);
                me.send((rank + 1) % 3, in(0), 0);
                me.receive((rank + 2) % 3, out(0), 0);
                me.send(
                    (rank + 1) % 3,
                    in(0),
                    0,
                    waits || rank != 1 ? new Integer[] {first} : new Integer[0]);
              });
      assertThat(verdict)
          .hasToString(waits ? "proved" : "rank 2 can finish before rank 0 has started");
    }
  }
}
