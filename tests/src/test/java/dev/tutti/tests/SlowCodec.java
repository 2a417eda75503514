package dev.tutti.tests;

import dev.tutti.Codec;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesOut;

/** An integer codec whose {@code read} blocks for {@code delay}. */
public record SlowCodec(Duration delay) implements Codec<Integer> {
  @Override
  public void write(BytesOut<?> out, Integer value) {
    out.writeInt(value);
  }

  @Override
  public Integer read(BytesIn<?> in) {
    long endNs = System.nanoTime() + delay.toNanos();
    for (long remainingNs; (remainingNs = endNs - System.nanoTime()) > 0; ) {
      LockSupport.parkNanos(remainingNs);
    }
    return in.readInt();
  }
}
