package dev.tutti.engine.buffer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LeaseTableTest {
  private final LeaseTable leases = new LeaseTable(new RecordingSharedMemory());

  @AfterEach
  void closeTable() {
    leases.close();
  }

  @Test
  void revokedLeaseStaysInvalidWhenItIsReused() {
    int lease = leases.acquire(1);
    long handle = leases.getHandle(1, lease);
    long generation = leases.getGeneration(lease);
    assertThat(leases.isValid(0, handle, generation)).isTrue();
    leases.revoke(lease);
    assertThat(leases.acquire(1)).isEqualTo(lease);
    assertThat(leases.isValid(0, handle, generation)).isFalse();
    assertThat(leases.isValid(0, handle, leases.getGeneration(lease))).isTrue();
  }

  @Test
  void exhaustedTableGivesNoLease() {
    assertThat(IntStream.range(0, 1024).map(_ -> leases.acquire(1)))
        .doesNotHaveDuplicates()
        .doesNotContain(LeaseTable.NONE);
    assertThat(leases.acquire(1)).isEqualTo(LeaseTable.NONE);
  }
}
