package dev.tutti.internal.call;

import dev.tutti.Statistics;
import dev.tutti.engine.Engine;
import dev.tutti.engine.state.StatisticsCollector;
import java.time.Duration;
import java.util.Arrays;

/** Reads the counters of one context under the engine's lock. */
public final class DefaultStatistics implements Statistics {
  private final Engine engine;
  private final StatisticsCollector collector;
  private final int rankCount;

  public DefaultStatistics(CallIssuer issuer) {
    engine = issuer.engine();
    collector = engine.getStatistics(issuer.context());
    rankCount = issuer.group().size();
  }

  @Override
  public long calls() {
    return engine.query(collector::callCount);
  }

  @Override
  public long bytesSent() {
    return Arrays.stream(engine.query(collector::bytesSent)).sum();
  }

  @Override
  public long bytesReceived() {
    return Arrays.stream(engine.query(collector::bytesReceived)).sum();
  }

  @Override
  public long bytesSentTo(int rank) {
    ArgumentChecks.requireRank(rank, "rank", rankCount);
    return engine.query(collector::bytesSent)[rank];
  }

  @Override
  public long bytesReceivedFrom(int rank) {
    ArgumentChecks.requireRank(rank, "rank", rankCount);
    return engine.query(collector::bytesReceived)[rank];
  }

  @Override
  public Duration time() {
    return Duration.ofNanos(engine.query(collector::busyNs));
  }

  @Override
  public Duration packTime() {
    return Duration.ofNanos(engine.query(collector::packNs));
  }

  @Override
  public Duration waitTime() {
    return Duration.ofNanos(
        engine.query(() -> collector.busyNs() - collector.packNs() - collector.unpackNs()));
  }

  @Override
  public Duration unpackTime() {
    return Duration.ofNanos(engine.query(collector::unpackNs));
  }

  @Override
  public String toString() {
    var text =
        new StringBuilder(
            "%d calls in %.3f ms: pack %.3f, wait %.3f, unpack %.3f"
                .formatted(
                    calls(),
                    toMillis(time()),
                    toMillis(packTime()),
                    toMillis(waitTime()),
                    toMillis(unpackTime())));
    long[] sent = engine.query(collector::bytesSent);
    long[] received = engine.query(collector::bytesReceived);
    for (int rank = 0; rank < rankCount; rank++) {
      if (sent[rank] > 0 || received[rank] > 0) {
        text.append(
            "\n  rank %d: %d B sent, %d B received".formatted(rank, sent[rank], received[rank]));
      }
    }
    return text.toString();
  }

  private static double toMillis(Duration time) {
    return time.toNanos() / 1e6;
  }
}
