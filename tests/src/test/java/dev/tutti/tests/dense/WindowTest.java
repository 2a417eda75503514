package dev.tutti.tests.dense;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.TuttiException;
import dev.tutti.data.Layout;
import dev.tutti.data.Span;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/**
 * An absent rank blocks one window slot indefinitely; the output shows which pairs waited for it.
 */
class WindowTest {
  private static final int RANK_COUNT = 6;
  private static final int ABSENT_RANK = 1;

  @Test
  void scatteredAlltoallvStartsNoPairBeyondWindow() {
    var timedOut = new CountDownLatch(RANK_COUNT - 1);
    Job.run(
        RANK_COUNT,
        world -> {
          Communicator narrow = world.duplicate().join();
          Communicator wide = world.duplicate().join();
          if (world.rank() == ABSENT_RANK) {
            timedOut.await();
            return;
          }
          int[] narrowOutput = new int[RANK_COUNT];
          int[] wideOutput = new int[RANK_COUNT];
          var first = startAllToAll(narrow, "bblock=2,batch_size=1", narrowOutput);
          var second = startAllToAll(wide, "bblock=6", wideOutput);
          assertThatThrownBy(first::join).hasCauseInstanceOf(TuttiException.class);
          assertThatThrownBy(second::join).hasCauseInstanceOf(TuttiException.class);
          timedOut.countDown();
          if (world.rank() == 0) {
            assertThat(wideOutput).containsExactly(1, 0, 1, 1, 1, 1);
            // Pair 3 reuses the slot of pair 1, and pair 5 that of pair 3.
            assertThat(new int[] {narrowOutput[3], narrowOutput[5]}).containsOnly(0);
          }
        });
  }

  private static CompletableFuture<Void> startAllToAll(
      Communicator group, String window, int[] out) {
    int[] ones = {1, 1, 1, 1, 1, 1};
    return group
        .using("alltoallv=scattered:" + window)
        .withTimeout(Duration.ofSeconds(2))
        .allToAll(Span.of(ones), Layout.of(ones), Span.of(out), Layout.of(ones));
  }
}
