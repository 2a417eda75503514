package dev.tutti.internal.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tutti.Rendezvous;
import dev.tutti.TuttiException;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.launch.rendezvous.DefaultRendezvous;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class JobRankTest {
  @Test
  @Timeout(30)
  void cancellationEndsTheWaitForARankThatEndedAfterTheExchange() {
    var settings = Settings.DEFAULTS.with(Setting.STARTUP_TIMEOUT, "600");
    var peerLine = new CompletableFuture<String>();
    Rendezvous peer =
        createRendezvous(
            1,
            line -> {
              peerLine.complete(line);
              throw new IllegalStateException("killed");
            });
    assertThatExceptionOfType(IllegalStateException.class)
        .isThrownBy(() -> new JobRank(peer, settings));
    var cancellation = new CompletableFuture<Boolean>();
    Rendezvous survivor =
        createRendezvous(
            0,
            line -> {
              cancellation.complete(true);
              return List.of(line, peerLine.join());
            });

    assertThatExceptionOfType(TuttiException.class)
        .isThrownBy(() -> JobRank.joinUnlessCancelled(survivor, settings, cancellation))
        .matches(failure -> failure.getKind() == TuttiException.Kind.STARTUP);
    assertThat(Thread.interrupted()).isFalse();
  }

  private static Rendezvous createRendezvous(int rank, Function<String, List<String>> allGather) {
    return new DefaultRendezvous(rank, 2, allGather, true, null);
  }
}
