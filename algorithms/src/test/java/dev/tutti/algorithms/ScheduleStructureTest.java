package dev.tutti.algorithms;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.compile.Dag;
import dev.tutti.compile.DagEdge;
import dev.tutti.compile.DagVertex;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.access.DslAccess;
import dev.tutti.dsl.layout.SlotLayout;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the steps and scratch memory of compiled schedules; the verifier checks their results. */
class ScheduleStructureTest {
  private static Call createCall(Algorithm algorithm, long count) {
    Collective collective = algorithm.collective();
    return collective.reduces()
        ? Call.of(collective, Datatype.FLOAT64, count, Op.SUM)
        : Call.of(collective, Datatype.FLOAT64, count);
  }

  private static Schedule compile(String spec, int rank, int size, long count, boolean inPlace) {
    Algorithm algorithm = Catalogue.parse(spec);
    Call call = createCall(algorithm, count).withInPlace(inPlace);
    return DslAccess.compile(algorithm, call, rank, Placement.oneHost(size)).schedule();
  }

  @ParameterizedTest
  @CsvSource({
    "allreduce=recursive_doubling, SEND RECEIVE_REDUCE, SEND RECEIVE_REDUCE",
    "allreduce=one_round, SEND RECEIVE_REDUCE, SEND RECEIVE_REDUCE",
    "allreduce=halving_doubling, SEND RECEIVE_REDUCE SEND RECEIVE, SEND RECEIVE_REDUCE SEND RECEIVE",
    "allreduce=direct, SEND RECEIVE_REDUCE SEND RECEIVE, SEND RECEIVE_REDUCE SEND RECEIVE",
    "allreduce=ring, SEND RECEIVE_REDUCE SEND RECEIVE, SEND RECEIVE_REDUCE SEND RECEIVE",
    "reduce=binomial, RECEIVE_REDUCE, SEND",
    "reduce=linear, RECEIVE_REDUCE, SEND",
    "reduce_scatter=direct, SEND RECEIVE_REDUCE, SEND RECEIVE_REDUCE",
    "reduce_scatter=butterfly, SEND RECEIVE_REDUCE, SEND RECEIVE_REDUCE",
    "reduce_scatter=ring, SEND RECEIVE_REDUCE, SEND RECEIVE_REDUCE",
    "scan=recursive_doubling, SEND COPY, RECEIVE_REDUCE",
    "scan=one_round, SEND COPY, RECEIVE_REDUCE",
    "exscan=recursive_doubling, SEND, RECEIVE",
    "exscan=one_round, SEND, RECEIVE",
    "barrier=dissemination, SEND RECEIVE, SEND RECEIVE",
    "bcast=binomial, SEND, RECEIVE",
    "gather=binomial, RECEIVE COPY, SEND",
    "scatter=binomial, SEND COPY, RECEIVE",
    "allgather=recexch, SEND RECEIVE COPY, SEND RECEIVE COPY",
    "alltoall=linear, SEND RECEIVE COPY, SEND RECEIVE COPY",
  })
  void twoRanksUseNoScratchAndCopyOnlyOwnBlocks(String spec, String first, String second) {
    for (int rank = 0; rank < 2; rank++) {
      String expected = rank == 0 ? first : second;
      for (boolean inPlace : new boolean[] {false, true}) {
        Schedule schedule = compile(spec, rank, 2, 1000, inPlace);
        assertThat(schedule.getSteps())
            .extracting(step -> step.kind().name())
            .containsExactly((inPlace ? expected.replace(" COPY", "") : expected).split(" "));
        assertThat(schedule.getScratchBytes()).isZero();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "allreduce=ring",
        "allreduce=halving_doubling",
        "allreduce=recursive_doubling",
        "alltoall=inplace"
      })
  void manyRanksNeedNoScratchInPlace(String spec) {
    for (int rank = 0; rank < 11; rank++) {
      Schedule schedule = compile(spec, rank, 11, 1000, true);
      assertThat(schedule.getScratchBytes()).isZero();
      assertThat(schedule.getSteps()).extracting(Step::kind).doesNotContain(Opcode.COPY);
    }
  }

  @Test
  void supportsOffsetsAboveTwoGibibytes() {
    Schedule root = compile("gather=linear", 0, 2048, (2 << 20) / 8, false);
    assertThat(root.findReceive(2047, 0).target())
        .isEqualTo(new OperandAddress(SlotLayout.OUTPUT, 2047L << 21));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "barrier=dissemination",
        "barrier=recexch",
        "barrier=tree",
        "bcast=binomial",
        "bcast=kary",
        "bcast=double_tree",
        "bcast=scatter_recexch",
        "reduce=binomial",
        "reduce=halving_gather",
        "allreduce=recexch",
        "allreduce=halving_doubling",
        "allreduce=circulant",
        "allreduce=two_level",
        "reduce_scatter=butterfly",
        "reduce_scatter=circulant",
        "allgather=bruck",
        "allgather=recexch",
        "gather=binomial",
        "scatter=knomial",
        "scan=recursive_doubling",
        "scan=sklansky",
        "exscan=sklansky"
      })
  void aLogarithmicAlgorithmStaysSmallOnABillionRanks(String spec) {
    for (int rank : new int[] {0, 123_456_789, 999_999_999}) {
      assertThat(compile(spec, rank, 1_000_000_000, 100, false).size()).isLessThan(300);
    }
  }

  @Test
  void alltoallvScheduleIsIndependentOfCounts() {
    assertThat(compile("alltoallv=scattered", 1, 5, 0, false).getSteps())
        .hasSize(9)
        .allMatch(step -> step.bytes() == Step.WHOLE_SLOT);
  }

  private static Dag writeScatteredDag(String parameters, int size) {
    Algorithm algorithm = Catalogue.parse("alltoallv=scattered" + parameters);
    return DslAccess.writeDag(algorithm, createCall(algorithm, 1), 0, Placement.oneHost(size));
  }

  private static List<Integer> findSinks(Dag dag) {
    return IntStream.range(0, dag.vertices().size())
        .filter(v -> dag.vertices().get(v).type() == DagVertex.VertexType.SELECTIVE_SINK)
        .boxed()
        .toList();
  }

  @Test
  void scatteredEmitsNoSinkUntilItsWindowIsFull() {
    assertThat(findSinks(writeScatteredDag("", 64))).isEmpty();
    assertThat(findSinks(writeScatteredDag("", 65))).hasSize(1);
  }

  @Test
  void batchDependsOnSelectiveSinkOfReusedWindowSlots() {
    // 0: own block; 1 to 6: pairs 1 to 3; then sink, two pairs, sink, two pairs, sink, one pair.
    Dag dag = writeScatteredDag(":bblock=4,batch_size=2", 9);
    List<List<Integer>> after =
        dag.deriveEdges().stream()
            .map(edges -> edges.stream().map(DagEdge::from).toList())
            .toList();
    assertThat(findSinks(dag)).containsExactly(7, 12, 17);
    assertThat(after.subList(0, 7)).containsOnly(List.of());
    assertThat(after.get(7)).containsExactly(0, 1, 2);
    assertThat(after.subList(8, 12)).containsOnly(List.of(7));
    assertThat(after.get(12)).containsExactly(3, 4, 5, 6);
    assertThat(after.subList(13, 17)).containsOnly(List.of(12));
    assertThat(after.get(17)).containsExactly(8, 9);
    assertThat(after.subList(18, after.size())).containsExactly(List.of(17), List.of(17));
  }

  @ParameterizedTest
  @CsvSource({"1,1", "2,1", "3,2", "4,4", "2,5"})
  void scatteredNeverExceedsItsWindow(int window, int batch) {
    String spec = "alltoallv=scattered:bblock=%d,batch_size=%d".formatted(window, batch);
    List<Step> steps = compile(spec, 3, 14, 1, false).getSteps();
    var random = new Random(1);
    for (int run = 0; run < 50; run++) {
      Set<Integer> done = new HashSet<>();
      while (done.size() < steps.size()) {
        List<Integer> started = new ArrayList<>();
        Set<Integer> pairs = new HashSet<>();
        for (int s = 0; s < steps.size(); s++) {
          Step step = steps.get(s);
          boolean receives = step.kind().isReceive();
          boolean posted = step.gate() == Step.UNGATED || done.contains(step.gate());
          if (!done.contains(s) && (receives ? posted : done.containsAll(step.after()))) {
            started.add(s);
            if (step.peer() >= 0) {
              pairs.add(Math.floorMod(receives ? step.peer() - 3 : 3 - step.peer(), 14));
            }
          }
        }
        assertThat(pairs.size()).isLessThanOrEqualTo(window);
        done.add(started.get(random.nextInt(started.size())));
      }
    }
  }
}
