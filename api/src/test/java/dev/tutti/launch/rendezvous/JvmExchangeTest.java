package dev.tutti.launch.rendezvous;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Rendezvous;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.launch.check.LaunchException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class JvmExchangeTest {
  @Test
  @Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void rankThatArrivesAfterTheFirstHasTimedOutFailsToo() {
    List<Rendezvous> ranks =
        JvmExchange.divideProcess(
            new DefaultRendezvous(0, 1, List::of, true, null),
            Settings.DEFAULTS
                .with(Setting.RANKS_PER_JVM, "2")
                .with(Setting.STARTUP_TIMEOUT, "0.01"));

    for (Rendezvous rank : ranks) {
      assertThatThrownBy(() -> rank.allGather("line"))
          .isInstanceOf(LaunchException.class)
          .hasMessageContaining("rank 1 never arrived");
    }
  }
}
