package dev.tutti.tests.dense;

import static dev.tutti.data.Datatype.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tutti.Collectives;
import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.reference.ReferenceReduction;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.function.Consumer;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** An invalid argument throws at the call site, for futures and plans, with its name and value. */
class BadArgumentsTest {
  private record InvalidCall(String expectedTexts, Consumer<Collectives<?>> call) {}

  private static final Layout TWO_AND_THREE = Layout.of(new int[] {2, 3});

  @SuppressWarnings("MustBeClosedChecker") // The confined span must outlive this call.
  private static List<InvalidCall> createInvalidCalls(int rank) {
    Span buffer = createLongSpan(20);
    Span readOnly = Span.of(createLongSpan(4).segment().asReadOnly(), INT64);
    Span confined = Span.of(Arena.ofConfined().allocate(32, 8), INT64);
    Arena closedArena = Arena.ofShared();
    Span closed = Span.of(closedArena.allocate(32, 8), INT64);
    closedArena.close();
    Span localBlock = createLongSpan(2 + rank);
    Layout overlapping = Layout.of(new int[] {2, 3}, new int[] {0, 1});
    Layout even = Layout.of(new int[] {2, 2});
    return List.of(
        new InvalidCall("root 2", target -> target.broadcast(createLongSpan(1), 2)),
        new InvalidCall(
            "root -1", target -> target.reduce(createLongSpan(1), createLongSpan(1), Op.SUM, -1)),
        new InvalidCall(
            "out 17 13",
            target -> target.allReduce(createLongSpan(13), createLongSpan(17), Op.SUM)),
        new InvalidCall(
            "out 17 13", target -> target.scan(createLongSpan(13), createLongSpan(17), Op.SUM)),
        new InvalidCall(
            "out 17 13",
            target -> target.exclusiveScan(createLongSpan(13), createLongSpan(17), Op.SUM)),
        new InvalidCall(
            "out 17 13",
            target -> target.reduce(createLongSpan(13), createLongSpan(17), Op.SUM, rank)),
        new InvalidCall(
            "out 27", target -> target.gather(createLongSpan(13), createLongSpan(27), rank)),
        new InvalidCall(
            "in 25", target -> target.scatter(createLongSpan(25), createLongSpan(13), rank)),
        new InvalidCall(
            "out 13", target -> target.allGather(createLongSpan(13), createLongSpan(13))),
        new InvalidCall("in 13", target -> target.allToAll(createLongSpan(13), createLongSpan(13))),
        new InvalidCall(
            "in 27",
            target -> target.reduceScatter(createLongSpan(27), createLongSpan(13), Op.SUM)),
        new InvalidCall(
            "INT64 FLOAT64",
            target -> target.allReduce(createLongSpan(2), Span.of(new double[2]), Op.SUM)),
        new InvalidCall(
            "BIT_AND FLOAT64", target -> target.allReduce(Span.of(new double[2]), Op.BIT_AND)),
        new InvalidCall("MIN_LOC INT64", target -> target.allReduce(createLongSpan(2), Op.MIN_LOC)),
        new InvalidCall("op null", target -> target.allReduce(createLongSpan(2), null)),
        new InvalidCall("in null", target -> target.allGather(null, createLongSpan(2))),
        new InvalidCall("out null", target -> target.gather(createLongSpan(1), null, rank)),
        new InvalidCall(
            "overlap", target -> target.allReduce(buffer.slice(0, 4), buffer.slice(3, 4), Op.SUM)),
        new InvalidCall(
            "overlap", target -> target.allToAll(buffer.slice(2, 4), buffer.slice(0, 4))),
        new InvalidCall(
            "overlap",
            target -> target.allGather(buffer.slice(2 - 2 * rank, 2), buffer.slice(0, 4))),
        new InvalidCall(
            "overlap", target -> target.allGather(localBlock, createLongSpan(9), overlapping)),
        new InvalidCall(
            "overlap",
            target ->
                target.allToAll(
                    new Span[] {createLongSpan(2), createLongSpan(2)},
                    new Span[] {buffer.slice(0, 2), buffer.slice(1, 2)})),
        new InvalidCall(
            "out read-only", target -> target.allReduce(createLongSpan(4), readOnly, Op.SUM)),
        new InvalidCall("read-only", target -> target.broadcast(readOnly, 1 - rank)),
        new InvalidCall("confined ofShared", target -> target.allReduce(confined, Op.SUM)),
        new InvalidCall("closed", target -> target.allReduce(closed, Op.SUM)),
        new InvalidCall(
            "out 4", target -> target.allGather(localBlock, createLongSpan(4), TWO_AND_THREE)),
        new InvalidCall(
            "in 7",
            target -> target.allGather(createLongSpan(7), createLongSpan(5), TWO_AND_THREE)),
        new InvalidCall(
            "out 7",
            target ->
                target.reduceScatter(createLongSpan(5), TWO_AND_THREE, createLongSpan(7), Op.SUM)),
        new InvalidCall(
            "blocks 3",
            target -> target.scatter(buffer, Layout.of(new int[3]), createLongSpan(0), rank)),
        new InvalidCall(
            "in 3", target -> target.allToAll(createLongSpan(3), even, createLongSpan(4), even)),
        new InvalidCall(
            "in 1",
            target ->
                target.allToAll(
                    new Span[] {createLongSpan(1)},
                    new Span[] {createLongSpan(1), createLongSpan(1)})));
  }

  @Test
  void invalidArgumentsThrowAtCallSite() {
    Job.run(
        2,
        world -> {
          var softly = new SoftAssertions();
          List<InvalidCall> calls = createInvalidCalls(world.rank());
          for (InvalidCall invalidCall : calls) {
            for (boolean planned : new boolean[] {false, true}) {
              try (Communicator duplicate = world.duplicate().join()) {
                softly
                    .assertThat(
                        catchThrowable(
                            () -> invalidCall.call.accept(planned ? duplicate.plans() : duplicate)))
                    .as("call %d (%s)", calls.indexOf(invalidCall), invalidCall.expectedTexts)
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContainingAll(invalidCall.expectedTexts.split(" "));
              }
            }
          }
          softly.assertAll();
          assertThat(world.allReduce(1L, Op.SUM).join()).isEqualTo(2);
        });
  }

  @Test
  void readOnlyInputIsAccepted() {
    Job.run(
        2,
        world -> {
          Span in = Span.of(Span.of(new long[] {3}).segment().asReadOnly(), INT64);
          long[] out = {0};
          world.allReduce(in, Span.of(out), Op.SUM).join();
          assertThat(out).containsExactly(6);
          world.broadcast(world.rank() == 0 ? in : Span.of(out), 0).join();
          assertThat(out).containsExactly(world.rank() == 0 ? 6 : 3);
        });
  }

  @Test
  void unsupportedForcedAlgorithmIsRejected() {
    Job.run(
        2,
        world ->
            assertThat(
                    catchThrowable(() ->
                        world
                            .using("allreduce=ring")
                            .allReduce(createLongSpan(4), ReferenceReduction.ORDERED.op())))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("ring", "commutative"));
  }

  private static Span createLongSpan(int count) {
    return Span.of(new long[count]);
  }
}
