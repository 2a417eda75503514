package dev.tutti.tests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class SimulationTest {
  @Test
  void randomProgramsGiveTheExpectedResultOrError() {
    Long replayed = Long.getLong("seed");
    (replayed == null ? LongStream.range(0, 4_000) : LongStream.of(replayed))
        .forEach(SimulationRun::run);
  }

  @Test
  void sameSeedGivesTheSameRun() {
    for (long seed = 0; seed < 100; seed++) {
      assertThat(SimulationRun.run(seed)).as("seed " + seed).isEqualTo(SimulationRun.run(seed));
    }
  }

  @Test
  @Tag("soak")
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void millionRandomProgramsGiveTheExpectedResultOrError() {
    LongStream.range(0, 1_000_000).parallel().forEach(SimulationRun::run);
  }
}
