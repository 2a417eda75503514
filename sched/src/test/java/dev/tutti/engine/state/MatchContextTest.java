package dev.tutti.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.call.Failure;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MatchContextTest {
  private static final CallSignature BARRIER = new CallSignature(1L << 40, () -> "barrier()");
  private static final CallSignature BROADCAST = new CallSignature(2L << 40, () -> "broadcast()");

  private static MatchContext createContext(int rank, long firstSequence) {
    return new Group(7, 0, "world", new int[] {0, 1}, rank, 2, firstSequence).rootContext;
  }

  @Test
  void widensSequenceNumbersAcrossTheWrapOf32Bits() {
    MatchContext context = createContext(0, (1L << 32) - 1);
    assertThat(context.widenSequence(2)).isEqualTo((1L << 32) + 2);
    assertThat(context.widenSequence(-3)).isEqualTo((1L << 32) - 3);
  }

  @Test
  void remembersALoopOfEqualCallsAsOneEntry() {
    MatchContext context = createContext(0, 0);
    context.takeSequence(BARRIER);
    IntStream.range(0, 1000).forEach(_ -> context.takeSequence(BROADCAST));
    assertThat(context.findSignature(0)).isSameAs(BARRIER);
    assertThat(context.findSignature(1000)).isSameAs(BROADCAST);
    assertThat(context.findSignature(1001)).isNull();
  }

  @Test
  void ranksDeriveTheSameIdForAChild() {
    assertThat(createContext(0, 0).createChild(5, "plan").id)
        .isEqualTo(createContext(1, 0).createChild(5, "plan").id)
        .isNotEqualTo(createContext(1, 0).createChild(6, "plan").id);
  }

  @Test
  void failedGroupPermitsOnlyCallsBeforeTheEarliestFailedOne() {
    MatchContext context = createContext(0, 0);
    var failure = new Failure(Failure.FailureKind.TIMEOUT, List.of(1), "timed out");
    context.group.failure = new GroupFailure(failure, Map.of(context.id, 5L));
    context.group.failure.merge(Map.of(context.id, 3L));
    assertThat(context.permitsSequence(2)).isTrue();
    assertThat(context.permitsSequence(3)).isFalse();
    assertThat(context.createChild(0, "plan").permitsSequence(0)).isFalse();
  }
}
