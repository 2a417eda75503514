package dev.tutti.internal.communicator;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.Route;
import dev.tutti.data.Span;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * A rank that catches an error must not match its next call with the other ranks' previous call.
 */
@Timeout(30)
class CallErrorTest {
  @Test
  void errorWhileCompilingDenseCallFailsCommunicator() {
    Job.run(
        2,
        world -> {
          if (world.rank() == 0) {
            Communicator failing = world.using(createFailingAlgorithm(Collective.BARRIER));
            assertThatThrownBy(failing::barrier).isInstanceOf(OutOfMemoryError.class);
          }
          assertThatThrownBy(() -> world.barrier().join())
              .hasMessageContaining("simulated allocation failure");
        });
  }

  @Test
  void errorWhileCompilingRouteTransferFailsCommunicator() {
    Job.run(
        1,
        world -> {
          Route route =
              world.using(createFailingAlgorithm(Collective.ROUTE)).route(new int[1]).join();
          assertThatThrownBy(() -> route.toTargets(Span.of(new int[1]), Span.of(new int[1])))
              .isInstanceOf(OutOfMemoryError.class);
          assertThatThrownBy(() -> world.barrier().join())
              .hasMessageContaining("simulated allocation failure");
        });
  }

  private static Algorithm createFailingAlgorithm(Collective collective) {
    return Algorithm.of(
        collective,
        "failing",
        _ -> {
          throw new OutOfMemoryError("simulated allocation failure");
        });
  }
}
