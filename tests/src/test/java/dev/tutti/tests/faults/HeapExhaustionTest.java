package dev.tutti.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Job;
import dev.tutti.tests.Command.CommandResult;
import dev.tutti.tests.Jobs;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The progress thread outlives an {@link OutOfMemoryError} that the program catches. */
@Tag("slow")
class HeapExhaustionTest {
  @ParameterizedTest
  @ValueSource(strings = {"ipc", "udp"})
  void jobContinuesOrFailsWithTheCause(String transport) {
    CommandResult result =
        Jobs.createRunCommand(
                2, HeapExhaustionProgram.class, "--transport", transport, "-J", "-Xmx48m")
            .withTimeout(Duration.ofSeconds(40))
            .run();
    if (result.exitCode() == 0) {
      assertThat(result.getLinesOfCleanRun()).containsExactly("completed", "completed");
    } else {
      // The error is the cause of a NoClassDefFoundError if it struck a class's initializer.
      assertThat(result.err()).containsPattern("(?s)[Rr]ank 1.*OutOfMemoryError");
    }
  }

  static final class HeapExhaustionProgram {
    private static Object @Nullable [] retained;

    static void main() {
      Job.run(world -> {
        world.barrier().join();
        if (world.rank() == 1) {
          exhaustHeapFor(Duration.ofSeconds(3).toNanos());
        }
        // Only the progress thread can complete a future that nobody joins.
        var completed = new CountDownLatch(1);
        var barrier = world.barrier();
        var _ = barrier.whenComplete((_, _) -> completed.countDown());
        completed.await();
        barrier.join();
        IO.println("completed");
      });
    }

    private static void exhaustHeapFor(long durationNs) {
      long startNs = System.nanoTime();
      for (int length = 1 << 16; System.nanoTime() - startNs < durationNs; ) {
        try {
          Object[] node = new Object[length];
          node[0] = retained;
          retained = node;
        } catch (OutOfMemoryError expected) {
          length = Math.max(1, length / 16);
        }
      }
      retained = null;
    }
  }
}
