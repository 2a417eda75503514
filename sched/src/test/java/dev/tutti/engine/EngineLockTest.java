package dev.tutti.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EngineLockTest {
  private final EngineLock lock = new EngineLock();
  private long counter;

  @Test
  void excludesOtherThreads() {
    IntStream.range(0, 400_000)
        .parallel()
        .forEach(_ -> {
          lock.acquire();
          counter++;
          lock.release();
        });
    assertThat(counter).isEqualTo(400_000);
  }

  @Test
  void rejectsItsOwner() {
    lock.acquire();
    assertThat(lock.tryAcquire()).isFalse();
    assertThatIllegalStateException().isThrownBy(lock::acquire);
  }

  @Test
  void defersAnInterruptUntilItIsReleased() {
    Thread.currentThread().interrupt();
    lock.acquire();
    assertThat(Thread.currentThread().isInterrupted()).isFalse();
    lock.release();
    assertThat(Thread.interrupted()).isTrue();
  }
}
