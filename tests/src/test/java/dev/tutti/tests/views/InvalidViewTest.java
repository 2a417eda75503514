package dev.tutti.tests.views;

import static dev.tutti.data.Datatype.INT64;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tutti.Communicator;
import dev.tutti.Grid;
import dev.tutti.Job;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** An invalid view is rejected where it is created or passed, with the argument and its value. */
class InvalidViewTest {
  private static final long HUGE = Long.MAX_VALUE;
  private static final Span TWELVE = Span.of(new long[12]);

  @Test
  void aStridedViewMustStayWithinItsSpan() {
    assertRejected(() -> TWELVE.selectStrided(4, 1, 4), "blockCount 4", "stride 4", "INT64[12]");
    assertRejected(() -> TWELVE.selectStrided(1, 13, 0), "blockLength 13", "out of bounds");
    assertRejected(() -> TWELVE.selectStrided(3, 1, HUGE), "stride " + HUGE, "out of bounds");
    assertRejected(() -> TWELVE.selectStrided(1L << 32 | 1, 1, 1L << 32), "out of bounds");
    assertRejected(() -> TWELVE.selectStrided(HUGE, 2, 0), "blockCount " + HUGE, "overflow");
    assertRejected(() -> TWELVE.selectStrided(-1, 1, 1), "blockCount is -1");
    assertRejected(() -> TWELVE.selectStrided(1, -2, 1), "blockLength is -2");
    assertRejected(() -> TWELVE.selectStrided(2, 1, -3), "stride is -3");
  }

  @Test
  void aBoxMustStayWithinItsShapeAndItsSpan() {
    long[] shape = {3, 4};
    long[] zeros = {0, 0};
    long[] ones = {1, 1};
    assertRejected(
        () -> TWELVE.selectBox(shape, ones, new long[] {2, 4}), "count [2, 4]", "axis 1");
    assertRejected(() -> TWELVE.selectBox(shape, new long[] {-1, 0}, ones), "first [-1, 0]");
    assertRejected(() -> TWELVE.selectBox(shape, new long[] {HUGE, 0}, ones), "first [" + HUGE);
    assertRejected(() -> TWELVE.selectBox(shape, ones, new long[] {HUGE, 1}), "count [" + HUGE);
    assertRejected(() -> TWELVE.selectBox(new long[] {13, 1}, zeros, ones), "shape [13, 1]");
    assertRejected(
        () -> TWELVE.selectBox(new long[] {1L << 32, 1L << 32}, zeros, ones), "shape [4294967296");
    assertRejected(() -> TWELVE.selectBox(shape, new long[1], ones), "first [0]", "per axis");
    assertRejected(() -> TWELVE.selectBox(shape, null, ones), "first is null");
  }

  @Test
  void indicesRowsAndPartsAreChecked() {
    assertRejected(() -> TWELVE.selectIndices(new int[] {3, 12}), "indices[1] is 12", "INT64[12]");
    assertRejected(() -> TWELVE.selectIndices(new int[] {-1}), "indices[0] is -1");
    assertRejected(() -> Span.of(new int[][] {{1}, null}), "rows[1] is null");
    assertRejected(() -> Span.concat(TWELVE, Span.of(new int[2])), "spans[1] is INT32[2]");
    assertRejected(() -> Span.concat(TWELVE, null), "spans[1] is null");
    assertRejected(() -> Span.concat(List.of()), "spans is empty");
    Span repeated = TWELVE.selectStrided(1L << 58, 1, 0);
    assertRejected(() -> Span.concat(repeated, repeated, repeated), "spans[1]", "overflows");
  }

  @Test
  void nestingIsLimited() {
    assertRejected(
        () -> {
          Span view = TWELVE;
          for (int depth = 0; depth < 100; depth++) {
            view = view.selectIndices(new int[] {2, 0, 1});
            view = Span.concat(view, Span.of(new long[1]));
          }
        },
        "65 nested selections");
  }

  @Test
  void onlyAContiguousSpanHasASegment() {
    assertThatIllegalStateException()
        .isThrownBy(TWELVE.selectStrided(2, 1, 2)::segment)
        .withMessageContaining("INT64[2] is not contiguous");
  }

  @Test
  void anOutputMustNotRepeatAnElement() {
    long[] row = new long[2];
    Span twice = TWELVE.selectIndices(new int[] {0, 7, 3, 7});
    Span four = Span.of(new long[4]);
    assertCallRejected(
        world -> world.allReduce(four, twice, Op.SUM), "out is INT64[4]", "indices has 7 twice");
    assertCallRejected(world -> world.plans().allReduce(twice, Op.SUM).start(), "elements 1 and 3");
    assertCallRejected(world -> world.receive(twice, 0, 0), "data is INT64[4]");
    assertCallRejected(world -> world.halo(Grid.of(2)).join().synchronize(twice), "a field is");
    assertCallRejected(world -> world.route(new int[4]).join().toTargets(four, twice), "out is");
    assertCallRejected(
        world -> world.allReduce(Span.of(new long[][] {row, row}), Op.SUM), "one array twice");
    assertCallRejected(
        world -> world.allReduce(Span.concat(four, TWELVE, four.slice(3, 1)), Op.SUM),
        "elements 3 and 16");
    assertCallRejected(
        world -> world.allReduce(TWELVE.selectStrided(1L << 50, 2, 0), Op.SUM),
        "stride 0 is less than blockLength 2");
  }

  @Test
  void viewsThatShareAnElementMustBeInPlace() {
    Span evens = TWELVE.selectStrided(4, 1, 2);
    Span thirds = TWELVE.slice(3, 9).selectStrided(3, 1, 3);
    assertCallRejected(world -> world.allReduce(evens.slice(1, 3), thirds, Op.SUM), "overlap");
    assertCallRejected(
        world -> world.allToAll(new Span[] {evens.slice(1, 3)}, new Span[] {thirds}),
        "in[0] overlaps out[0]");
    assertCallRejected(
        world -> world.scan(evens, evens.selectIndices(new int[] {0, 1, 3, 2}), Op.SUM),
        "not in place");
  }

  @Test
  void everyPartMustBeUsable() {
    Span readOnly = Span.of(TWELVE.segment().asReadOnly(), INT64).selectStrided(2, 1, 2);
    assertCallRejected(world -> world.allReduce(appendTo(readOnly), Op.SUM), "out is read-only");
    Span confined;
    try (Arena arena = Arena.ofConfined()) {
      confined = appendTo(Span.of(arena.allocate(8), INT64));
      assertCallRejected(world -> world.send(confined, 0, 0), "data is confined");
    }
    assertCallRejected(world -> world.send(confined, 0, 0), "data belongs to a closed arena");
    assertRejected(() -> Span.of(new long[2]).copyFrom(confined), "source", "closed arena");
  }

  private static Span appendTo(Span span) {
    return Span.concat(Span.of(new long[1]), span);
  }

  private static void assertRejected(ThrowingCallable call, String... expectedTexts) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContainingAll(expectedTexts);
  }

  private static void assertCallRejected(
      Function<Communicator, Future<?>> call, String... expectedTexts) {
    Job.run(
        1,
        world -> assertRejected(() -> call.apply(world.duplicate().join()).get(), expectedTexts));
  }
}
