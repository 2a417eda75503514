package dev.tutti.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Blocks;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Region;
import dev.tutti.verify.Finding.Fault;
import dev.tutti.verify.model.RankRanges;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Findings are grouped by cause, and name the first wrong step and its source line. */
class FindingTest {
  private static final int RANK_COUNT = 12;
  private static final List<Integer> ALL_RANKS = IntStream.range(0, RANK_COUNT).boxed().toList();
  private static final Op ORDERED = Op.ordered("ordered", (_, _, _) -> {});

  private String faultyLine = "";

  /** Stores the caller's line as the expected location, and returns {@code argument}. */
  private <T> T markLine(T argument) {
    faultyLine = "FindingTest.java:" + new Throwable().getStackTrace()[1].getLineNumber();
    return argument;
  }

  private static List<Finding> verify(Collective collective, Algorithm.Body body) {
    var algorithm = Algorithm.of(collective, "faulty", body);
    return Scenario.of(algorithm, RANK_COUNT, 8).verify().findings();
  }

  private static Finding getOnlyFinding(Fault fault, List<Finding> findings) {
    assertThat(findings).extracting(Finding::fault).containsExactly(fault);
    return findings.getFirst();
  }

  @Test
  void faultOnEveryRankIsOneCountedFinding() {
    Finding finding =
        getOnlyFinding(
            Fault.UNMATCHED,
            verify(
                Collective.ALLGATHER,
                me -> {
                  for (int k = 1; k <= 5; k++) {
                    me.next().receive(markLine(me.outputBlocks().at(k)));
                  }
                }));

    assertThat(finding.count()).isEqualTo(60);
    assertThat(finding.steps()).hasSize(60);
    assertThat(finding.ranks()).isEqualTo(ALL_RANKS);
    assertThat(finding.toString()).endsWith("at " + faultyLine + "\n  60 times, on ranks 0-11");
  }

  @Test
  void differentLinesAreDifferentCauses() {
    List<Finding> findings =
        verify(
            Collective.BARRIER,
            me -> {
              me.next().awaitSignal();
              me.previous().awaitSignal();
            });

    assertThat(findings).extracting(Finding::count).containsExactly(12L, 12L);
    assertThat(findings).extracting(Finding::locations).doesNotHaveDuplicates();
  }

  @Test
  void everyUninitializedReadIsReported() {
    Finding finding =
        getOnlyFinding(
            Fault.UNWRITTEN_READ, verify(Collective.ALLGATHER, me -> forwardBlocks(me, -1)));

    assertThat(finding.ranks()).containsExactlyInAnyOrderElementsOf(ALL_RANKS);
  }

  @Test
  void everyIndependentDeadlockIsReported() {
    Finding finding =
        getOnlyFinding(
            Fault.DEADLOCK,
            verify(
                Collective.BARRIER,
                me -> {
                  var partner = me.peer(me.rank() ^ 1);
                  partner.awaitSignal();
                  me.fence();
                  partner.signal();
                }));

    assertThat(finding.count()).isEqualTo(RANK_COUNT / 2);
    assertThat(finding.ranks()).containsExactlyInAnyOrderElementsOf(ALL_RANKS);
  }

  @Test
  void unwrittenOutputsAreGrouped() {
    Finding finding =
        getOnlyFinding(
            Fault.WRONG_RESULT,
            verify(Collective.ALLGATHER, me -> me.copy(me.input(), me.outputBlocks().at(0))));

    assertThat(finding.count()).isEqualTo(RANK_COUNT * (RANK_COUNT - 1));
    assertThat(finding.ranks()).isEqualTo(ALL_RANKS);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 6})
  void swappedOperandIsBlamedOnItsReduction(int faultyRank) {
    Algorithm.Body recursiveDoubling =
        me -> {
          me.copy(me.input(), me.output());
          for (int distance = 1; distance < me.size(); distance *= 2) {
            var partner = me.peer(me.rank() ^ distance);
            Region received = me.scratch(me.output().count());
            partner.send(me.output());
            partner.receive(received);
            boolean isLower = (me.rank() & distance) == 0;
            Region left = isLower ? me.output() : received;
            Region right = isLower ? received : me.output();
            if (me.rank() == faultyRank && distance == 1) {
              me.reduce(right, left, markLine(me.output()));
            } else {
              me.reduce(left, right, me.output());
            }
          }
        };
    var scenario =
        Scenario.of(
            Algorithm.of(Collective.ALLREDUCE, "swapped", recursiveDoubling),
            Call.of(Collective.ALLREDUCE, Datatype.INT64, 1, ORDERED),
            Placement.oneHost(8));

    Finding finding = getOnlyFinding(Fault.WRONG_ORDER, scenario.verify().findings());

    assertThat(finding.steps()).extracting(StepId::rank).containsExactly(faultyRank);
    assertThat(finding.locations()).contains(faultyLine);
    assertThat(finding.text())
        .contains(
            "out of order: (r%d.in[0] + r%d.in[0])".formatted(faultyRank | 1, faultyRank & ~1));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 11})
  void wrongBlockIsBlamedOnItsMessageAndNotOnItsForwarders(int faultyRank) {
    Finding finding =
        getOnlyFinding(
            Fault.WRONG_RESULT,
            verify(
                Collective.ALLGATHER,
                me -> {
                  me.copy(me.input(), me.outputBlocks().at(0));
                  forwardBlocks(me, faultyRank);
                }));

    assertThat(finding.steps())
        .extracting(StepId::rank)
        .containsExactly(faultyRank, (faultyRank + 1) % RANK_COUNT);
    assertThat(finding.locations().getFirst()).isEqualTo(faultyLine);
  }

  @Test
  void operandThatIsCountedTwiceIsBlamedOnItsReduction() {
    Finding finding =
        getOnlyFinding(
            Fault.WRONG_RESULT,
            verify(
                Collective.SCAN,
                me -> {
                  me.copy(me.input(), me.output());
                  if (me.rank() > 0) {
                    me.previous().receiveAndReduce(me.output());
                  }
                  if (me.rank() == 3) {
                    me.reduce(me.input(), me.output(), markLine(me.output()));
                  }
                  if (me.rank() < me.size() - 1) {
                    me.next().send(me.output());
                  }
                }));

    assertThat(finding.ranks()).containsExactly(3);
    assertThat(finding.locations()).containsExactly(faultyLine);
    assertThat(finding.text()).contains("reaches the output of ranks 3-11");
  }

  @Test
  void ranksAreFormattedAsRanges() {
    assertThat(RankRanges.format(List.of(2))).isEqualTo("rank 2");
    assertThat(RankRanges.format(List.of(9, 0, 1, 3, 4, 5))).isEqualTo("ranks 0, 1, 3-5, 9");
  }

  /** A ring allgather, in whose third round {@code faultyRank} sends its own block again. */
  private void forwardBlocks(Rank me, int faultyRank) {
    Blocks blocks = me.outputBlocks();
    for (int k = 0; k < me.size() - 1; k++) {
      me.next().send(markLine(blocks.at(me.rank() == faultyRank && k == 2 ? 0 : -k)));
      me.previous().receive(blocks.at(-k - 1));
    }
  }
}
