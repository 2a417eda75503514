package dev.tutti.engine.completion;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class CallbackExecutorTest {
  @Test
  void startsAnotherThreadWhenATaskBlocks() throws InterruptedException {
    var executor = new CallbackExecutor(0, true);
    var release = new CompletableFuture<Boolean>();
    var finished = new CountDownLatch(2);
    executor.execute(() -> {
      release.join();
      finished.countDown();
    });
    executor.execute(() -> {
      release.complete(true);
      finished.countDown();
    });
    while (!finished.await(1, TimeUnit.MILLISECONDS)) {
      executor.addThreadIfBlocked();
    }
    executor.close();
    assertThat(release).isCompleted();
  }

  @Test
  void runsTasksOnTheCallerWithoutThreads() {
    List<Thread> threads = new ArrayList<>();
    new CallbackExecutor(0, false).execute(() -> threads.add(Thread.currentThread()));
    assertThat(threads).containsExactly(Thread.currentThread());
  }
}
