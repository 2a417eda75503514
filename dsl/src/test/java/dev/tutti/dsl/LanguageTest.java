package dev.tutti.dsl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.dsl.layout.SlotLayout;
import dev.tutti.memory.IndexedItems;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class LanguageTest {
  private static final Call CALL = Call.of(Collective.ALLREDUCE, Datatype.INT64, 10, Op.SUM);

  private static Schedule compile(Call call, Algorithm.Body body) {
    return Algorithm.of(call.collective(), "test", body)
        .compile(call, 0, Placement.oneHost(3))
        .schedule();
  }

  @Test
  void inPlaceSavesOnlyWhatIsOverwrittenBeforeItIsRead() {
    Schedule schedule =
        compile(
            CALL.withInPlace(true),
            me -> {
              me.next().receive(me.output().slice(0, 4));
              me.next().send(me.input().slice(3, 1));
              me.next().send(me.input().slice(4, 6));
            });
    assertThat(schedule.getScratchBytes()).isEqualTo(8);
    assertThat(schedule.getSteps())
        .filteredOn(step -> step.kind() == Opcode.COPY)
        .extracting(Step::left)
        .containsExactly(new OperandAddress(SlotLayout.OUTPUT, 24));
  }

  @Test
  void selfMessageCompilesToOneCopy() {
    Schedule schedule =
        compile(
            CALL,
            me -> {
              me.peer(0).send(me.input());
              me.peer(0).receive(me.output());
            });
    assertThat(schedule.getSteps()).extracting(Step::kind).containsExactly(Opcode.COPY);
    assertThat(schedule.getScratchBytes()).isZero();
  }

  @Test
  void wholeSlotCanBeSentToOwnRank() {
    Algorithm.Body body =
        me -> {
          me.peer(0).send(me.inputBlocks().at(0));
          me.peer(0).receive(me.outputBlocks().at(0));
        };
    Schedule schedule =
        Algorithm.of(Collective.ALLTOALLV, "test", body)
            .promising(Trait.IGNORES_SIZES)
            .compile(Call.of(Collective.ALLTOALLV, Datatype.INT8, 0), 0, Placement.oneHost(1))
            .schedule();

    assertThat(schedule.getSteps()).extracting(Step::kind).containsExactly(Opcode.COPY);
    assertThat(schedule.getSteps()).extracting(Step::bytes).containsExactly(Step.WHOLE_SLOT);
  }

  @Test
  void multicastWithoutPeersPreservesDependencies() {
    Schedule schedule =
        compile(
            CALL,
            me -> {
              Task received = me.next().awaitSignal();
              Task sent = me.multicast(me.scratch(0), List.of()).after(received);
              me.next().signal().after(sent);
            });

    assertThat(schedule.getSteps())
        .extracting(Step::kind)
        .containsExactly(Opcode.RECEIVE, Opcode.SEND);
    assertThat(schedule.getSteps().getLast().after()).containsExactly(0);
  }

  @Test
  void joinKeepsElementSizeWhenFirstRegionIsEmpty() {
    Schedule schedule =
        compile(
            CALL,
            me -> {
              Region joined = Region.join(List.of(Region.join(List.of()), me.input()));
              me.next().send(joined.slice(0, 2));
            });

    assertThat(schedule.getSteps()).extracting(Step::bytes).containsExactly(16L);
  }

  @Test
  void noncontiguousRegionIsSentAsOneMessage() {
    Schedule schedule = compile(CALL, me -> me.next().send(me.split(me.input()).range(2, 2)));
    assertThat(schedule.getSteps())
        .extracting(Step::kind)
        .containsExactly(Opcode.COPY, Opcode.COPY, Opcode.SEND);
    assertThat(schedule.getSteps()).extracting(Step::bytes).containsExactly(24L, 32L, 56L);
  }

  @Test
  void memoryHazardsNeverDelayThePostingOfAReceive() {
    Schedule schedule =
        compile(
            CALL,
            me -> {
              Task send = me.next().send(me.output());
              me.next().receive(me.output());
              me.next().awaitSignal().after(send);
            });
    assertThat(schedule.getSteps())
        .extracting(Step::gate)
        .containsExactly(Step.UNGATED, Step.UNGATED, 0);
    assertThat(schedule.getSteps().get(1).after()).containsExactly(0);
  }

  @Test
  void onlyDisjointUnpacksRunConcurrently() {
    assertThat(compileUnpacks(false))
        .extracting(Step::after)
        .containsExactly(List.of(), List.of(0));
    assertThat(compileUnpacks(true)).extracting(Step::after).containsExactly(List.of(), List.of());
  }

  private static List<Step> compileUnpacks(boolean disjoint) {
    Algorithm.Body body =
        me -> {
          for (int item : new int[] {3, 7}) {
            Task unpack =
                me.unpack(
                    me.slot(1, 8),
                    me.slot(0, 80),
                    new Items(new IndexedItems(new int[] {item}, 8)));
            if (disjoint) {
              unpack.disjoint();
            }
          }
        };
    return Algorithm.of(Collective.HALO, "test", body)
        .compileFor(new Pattern(List.of(), false), 0, Placement.oneHost(1))
        .schedule()
        .getSteps();
  }

  static Stream<Arguments> invalidBodies() {
    return Stream.of(
        createInvalidCase("read-only", me -> me.next().receive(me.input())),
        createInvalidCase(
            "cannot copy 10 elements into 4", me -> me.copy(me.input(), me.scratch(4))),
        createInvalidCase("no slice of 3 from 8", me -> me.output().slice(8, 3)),
        createInvalidCase("no part 3 of 3", me -> me.output().part(3, 3)),
        createInvalidCase("segments of -1", me -> me.output().segments(-1)),
        createInvalidCase("names rank 3", me -> me.peer(3)),
        createInvalidCase("use input()", Rank::inputBlocks),
        createInvalidCase("never receives", me -> me.peer(0).signal()),
        createInvalidCase("before it has sent", me -> me.peer(0).awaitSignal()),
        createInvalidCase("cycle", me -> me.next().signal().after(me.next().awaitSignal())),
        createInvalidCase("no parameter 'k'", me -> me.parameter(new Parameter("k", 1, 1, ""))),
        createInvalidCase("has no pattern", Rank::pattern),
        createInvalidCase("no slot 0", me -> me.slot(0, 8)),
        createInvalidCase(
            "overlap neither",
            me ->
                me.reduce(
                    me.output().slice(1, 4), me.input().slice(0, 4), me.output().slice(0, 4))));
  }

  private static Arguments createInvalidCase(String message, Algorithm.Body body) {
    return Arguments.of(message, body);
  }

  @ParameterizedTest
  @MethodSource("invalidBodies")
  void rejectsInvalidBodyWithItsCause(String message, Algorithm.Body body) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> compile(CALL, body))
        .withMessageContaining(message);
  }

  @Test
  void sizeIndependentAlgorithmCannotReadBlockSizes() {
    Call call = Call.of(Collective.ALLTOALLV, Datatype.INT8, 0);
    Algorithm readsSizes =
        Algorithm.of(Collective.ALLTOALLV, "curious", me -> me.inputBlocks().at(1).count())
            .promising(Trait.IGNORES_SIZES);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> readsSizes.write(call, 0, Placement.oneHost(2)))
        .withMessageContaining("slot of any size");
  }

  @Test
  void theCanonicalTreeIsTheDocumentedOne() {
    assertThat(formatTree(Collective.ALLREDUCE, 5, 0, 5)).isEqualTo("(((0 1) 2) (3 4))");
    assertThat(formatTree(Collective.REDUCE, 6, 0, 6)).isEqualTo("(((0 1) (2 3)) (4 5))");
    assertThat(formatTree(Collective.REDUCE, 9, 0, 9))
        .isEqualTo("((((0 1) 2) (3 4)) ((5 6) (7 8)))");
    assertThat(formatTree(Collective.SCAN, 9, 0, 7)).isEqualTo("(((0 1) (2 3)) ((4 5) 6))");
  }

  private static String formatTree(Collective collective, int size, int first, int end) {
    if (end - first == 1) {
      return Integer.toString(first);
    }
    int middle = CanonicalTree.split(collective, size, first, end);
    return "("
        + formatTree(collective, size, first, middle)
        + " "
        + formatTree(collective, size, middle, end)
        + ")";
  }

  @Test
  void hostsAreNumberedByTheirLowestRanks() {
    Placement placement = Placement.of(7, 3, 7, 9, 3, 7);
    assertThat(placement.hosts()).isEqualTo(3);
    assertThat(placement.hostOf(4)).isEqualTo(1);
    assertThat(placement.ranksOn(0)).isEqualTo(3);
    assertThat(placement.rankOn(0, 2)).isEqualTo(5);
    assertThat(placement.indexOnHost(4)).isEqualTo(1);
    assertThat(Placement.blocks(10, 4).ranksOn(2)).isEqualTo(2);
  }
}
