package dev.tutti.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Jobs;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Messages that are cancelled while their payloads are on a real TCP stream. */
class StreamCancellationTest {
  private static final int COUNT = 1 << 20;
  private static final long OVERWRITTEN = -1;

  @Test
  void cancelledSpansAreNotUsedAgainAndTheStreamStaysUsable() {
    Jobs.runThreads(
        2,
        "network",
        world -> {
          for (int round = 0; round < 6; round++) {
            cancelDuringTransfer(world, round % 2, 200_000L << round);
          }
        });
  }

  private static void cancelDuringTransfer(Communicator world, int cancellingRank, long delayNs) {
    Communicator failing = world.duplicate().join();
    long[] data = new long[COUNT];
    Arrays.fill(data, world.rank() == 0 ? 7 : 0);
    var future = failing.broadcast(Span.of(data), 0);
    if (world.rank() == cancellingRank) {
      LockSupport.parkNanos(delayNs);
      future.cancel(false);
    }
    boolean succeeded = future.handle((_, error) -> error == null).join();
    assertThat(Arrays.stream(data).allMatch(value -> value == 7 || (value == 0 && !succeeded)))
        .as("only the root's original values arrive")
        .isTrue();
    Arrays.fill(data, OVERWRITTEN);

    // These bytes follow the rest of the cancelled payload, on the same stream.
    long[] sums = LongStream.range(0, COUNT / 8).toArray();
    world.allReduce(Span.of(sums), Op.SUM).join();
    assertThat(Arrays.equals(sums, LongStream.range(0, COUNT / 8).map(i -> 2 * i).toArray()))
        .isTrue();
    assertThat(Arrays.stream(data).allMatch(value -> value == OVERWRITTEN)).isTrue();
  }
}
