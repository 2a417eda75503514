package dev.tutti.tests.mesh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.TuttiException;
import java.time.Duration;
import java.util.concurrent.CompletionException;

/** Runs each failing body on a duplicate communicator, so that one job can test many failures. */
final class FailureAssertions {
  private FailureAssertions() {}

  /**
   * Asserts that {@code body} fails on every rank, with all of {@code expectedTexts} in the
   * message.
   */
  static void assertFailsOnAllRanks(Communicator world, Job.Body body, String... expectedTexts) {
    Communicator copy = world.duplicate().join().withTimeout(Duration.ofSeconds(60));
    Throwable thrown = catchThrowable(() -> body.run(copy));
    assertThat(thrown instanceof CompletionException ? thrown.getCause() : thrown)
        .as("on rank %d, expecting '%s'", world.rank(), expectedTexts[0])
        .isInstanceOfAny(
            TuttiException.class, IllegalArgumentException.class, IllegalStateException.class)
        .hasMessageContainingAll(expectedTexts);
    world.barrier().join();
  }

  /** Asserts that {@code body} or a subsequent barrier fails on every rank. */
  static void assertFailsByNextCall(Communicator world, Job.Body body, String... expectedTexts) {
    assertFailsOnAllRanks(
        world,
        copy -> {
          body.run(copy);
          copy.barrier().join();
        },
        expectedTexts);
  }
}
