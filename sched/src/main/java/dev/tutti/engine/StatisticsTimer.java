package dev.tutti.engine;

import dev.tutti.engine.state.MatchContext;
import java.util.function.LongSupplier;

/** Adds codec time to the statistics of {@code context} and its ancestors. */
record StatisticsTimer(MatchContext context, EngineLock lock, LongSupplier clockNs)
    implements CodecTimer {
  @Override
  public long start() {
    return clockNs.getAsLong();
  }

  @Override
  public void recordEncoding(long startNs) {
    addTime(clockNs.getAsLong() - startNs, 0);
  }

  @Override
  public void recordDecoding(long startNs) {
    addTime(0, clockNs.getAsLong() - startNs);
  }

  private void addTime(long encodeNs, long decodeNs) {
    lock.acquire();
    try {
      context.addCodecTime(encodeNs, decodeNs);
    } finally {
      lock.release();
    }
  }
}
