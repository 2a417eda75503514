package dev.tutti.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Job;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The shutdown of a job whose stages depend on futures that are not Tutti's. */
@Timeout(25)
class ForeignFutureTest {
  @Test
  void futureThatNoThreadCanCompleteDoesNotBlockShutdown() {
    var stages = new ConcurrentLinkedQueue<CompletableFuture<Void>>();
    Job.run(2, world -> stages.add(world.barrier().thenCompose(_ -> new CompletableFuture<>())));
    assertThat(stages).hasSize(2).noneMatch(stage -> stage.state() == Future.State.SUCCESS);
  }
}
