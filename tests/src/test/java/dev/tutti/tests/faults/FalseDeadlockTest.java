package dev.tutti.tests.faults;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Codec;
import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.tests.Jobs;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Both bodies wait for each other, but another thread sends later than a proof would take. */
@Timeout(25)
@Tag("slow")
class FalseDeadlockTest {
  private static final long DELAY_MS = 2500;

  @Test
  void anExecutorOlderThanTheJobComputesAndThenSends() {
    try (var executor = Executors.newSingleThreadExecutor()) {
      CompletableFuture.runAsync(() -> {}, executor).join();
      assertJobFinishes(send ->
          executor.execute(() -> {
            for (long endNs = getDeadlineNs(); System.nanoTime() - endNs < 0; ) {
              Thread.yield();
            }
            send.run();
          }));
    }
  }

  @Test
  void aScheduledExecutorSends() {
    try (var executor = Executors.newScheduledThreadPool(0)) {
      assertJobFinishes(send -> {
        var _ = executor.schedule(send, DELAY_MS, MILLISECONDS);
      });
    }
  }

  @Test
  void theJdksDelaySchedulerSends() {
    assertJobFinishes(CompletableFuture.delayedExecutor(DELAY_MS, MILLISECONDS));
  }

  @Test
  void aSleepingVirtualThreadSends() {
    assertJobFinishes(send -> Thread.startVirtualThread(() -> sleepAndRun(send)));
  }

  /** Both threads are often parked at the same instant. */
  @Test
  void twoThreadsThatResumeEachOtherSend() {
    var request = new Semaphore(0);
    var reply = new Semaphore(0);
    assertJobFinishes(send -> {
      Thread server =
          Thread.ofPlatform()
              .start(() -> {
                while (!Thread.currentThread().isInterrupted()) {
                  request.acquireUninterruptibly();
                  reply.release();
                }
              });
      Thread.ofPlatform()
          .start(() -> {
            for (long endNs = getDeadlineNs(); System.nanoTime() - endNs < 0; ) {
              request.release();
              reply.acquireUninterruptibly();
            }
            server.interrupt();
            request.release();
            send.run();
          });
    });
  }

  @Test
  void aPendingTimeoutResumesARank() {
    Job.run(
        2,
        world -> {
          if (world.rank() == 0) {
            Communicator timed = world.duplicate().join().withTimeout(Duration.ofMillis(DELAY_MS));
            assertThat(Jobs.awaitFailure(timed.receive(Codec.LONG, 1, 0)))
                .hasMessageContaining("Timed out");
            world.send(42L, Codec.LONG, 1, 0).join();
          } else {
            world.duplicate().join();
            assertThat(world.receive(Codec.LONG, 0, 0).join()).isEqualTo(42);
          }
        });
  }

  @Test
  void aVirtualThreadOfAProcessRankReadsAndThenSends() {
    assertThat(Jobs.createRunCommand(2, VirtualReaderProgram.class).run().assertSuccess().out())
        .isEqualTo("42\n");
  }

  static final class VirtualReaderProgram {
    static void main() throws IOException {
      Pipe pipe = Pipe.open();
      // A thread with this prefix is not counted, so it stands for another process.
      Runnable write = () -> transferByte(() -> pipe.sink().write(ByteBuffer.allocate(1)));
      Executor reader =
          send -> {
            Thread.ofPlatform().name("tutti-test-writer").start(() -> sleepAndRun(write));
            Thread.startVirtualThread(() -> {
              transferByte(() -> pipe.source().read(ByteBuffer.allocate(1)));
              send.run();
            });
          };
      Job.run(world -> {
        long value = exchangeValue(world, reader);
        if (world.rank() == 1) {
          IO.println(value);
        }
      });
    }

    private static void transferByte(Callable<Integer> transfer) {
      try {
        assertThat(transfer.call()).isOne();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private static void assertJobFinishes(Executor sender) {
    var sum = new AtomicLong();
    Job.run(2, world -> sum.addAndGet(exchangeValue(world, sender)));
    assertThat(sum).hasValue(84);
  }

  /** Rank 0 echoes the value that rank 1 sends through {@code sender}. */
  private static long exchangeValue(Communicator world, Executor sender) {
    if (world.rank() == 1) {
      sender.execute(() -> world.send(42L, Codec.LONG, 0, 0).join());
      return world.receive(Codec.LONG, 0, 1).join();
    }
    long value = world.receive(Codec.LONG, 1, 0).join();
    world.send(value, Codec.LONG, 1, 1).join();
    return value;
  }

  private static void sleepAndRun(Runnable action) {
    for (long endNs = getDeadlineNs(); System.nanoTime() - endNs < 0; ) {
      LockSupport.parkNanos(endNs - System.nanoTime());
    }
    action.run();
  }

  private static long getDeadlineNs() {
    return System.nanoTime() + MILLISECONDS.toNanos(DELAY_MS);
  }
}
