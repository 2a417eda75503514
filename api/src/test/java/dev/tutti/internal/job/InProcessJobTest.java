package dev.tutti.internal.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tutti.Job;
import dev.tutti.TuttiException;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** The shutdown of an in-process job whose ranks are not waiting in Tutti. */
class InProcessJobTest {
  @Test
  void failureInterruptsSleepingRankAndAbandonsUnresponsiveRank() {
    var thrown = new IOException("simulated failure");
    var ready = new CountDownLatch(2);
    var interrupted = new AtomicBoolean();
    var jobEnded = new AtomicBoolean();
    Job.Body body =
        world -> {
          if (world.rank() == 0) {
            ready.await();
            throw thrown;
          }
          ready.countDown();
          try {
            Thread.sleep(Long.MAX_VALUE);
          } catch (InterruptedException _) {
            interrupted.set(true);
          }
          while (world.rank() == 2 && !jobEnded.get()) {
            LockSupport.parkNanos(1_000_000);
          }
        };
    assertThatExceptionOfType(TuttiException.class)
        .isThrownBy(() -> Job.run(3, Settings.DEFAULTS.with(Setting.GRACE_PERIOD, "0"), body))
        .withMessageContaining("Rank 0")
        .withCause(thrown);
    jobEnded.set(true);
    assertThat(interrupted).isTrue();
  }

  @Test
  void interruptingTheCallerEndsTheJob() {
    Thread caller = Thread.currentThread();
    Job.Body body =
        world -> {
          world.barrier().join();
          if (world.rank() == 0) {
            caller.interrupt();
          }
          while (true) {
            world.barrier().join();
          }
        };
    assertThatExceptionOfType(TuttiException.class)
        .isThrownBy(() -> Job.run(2, body))
        .withMessageContaining("interrupted");
    assertThat(Thread.interrupted()).isTrue();
  }
}
