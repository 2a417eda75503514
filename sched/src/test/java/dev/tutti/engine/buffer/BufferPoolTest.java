package dev.tutti.engine.buffer;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BufferPoolTest {
  private final RecordingSharedMemory sharedMemory = new RecordingSharedMemory();
  private final BufferPool pool = new BufferPool(sharedMemory, 1024);

  @Test
  void reusesAReleasedBufferOfTheSameSizeClass() {
    long address = pool.acquire(5000);
    pool.release(address, 5000);
    assertThat(pool.acquire(5100)).isEqualTo(address);
    pool.release(address, 5100);
    pool.close();
    assertThat(sharedMemory.byteCountsByAddress).isEmpty();
  }

  @Test
  void freesABufferOnlyAfterAWholeIntervalWithoutUse() {
    pool.release(pool.acquire(4096), 4096);
    pool.trim();
    pool.release(pool.acquire(4096), 4096);
    pool.trim();
    assertThat(sharedMemory.byteCountsByAddress).hasSize(1);
    pool.trim();
    assertThat(sharedMemory.byteCountsByAddress).isEmpty();
  }
}
