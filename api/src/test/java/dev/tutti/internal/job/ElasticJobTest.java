package dev.tutti.internal.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.Job;
import dev.tutti.TuttiException;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.launch.rendezvous.ThreadExchange;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The ends of an elastic job without a loss, on two ranks that are threads. */
class ElasticJobTest {
  private final AtomicInteger entryCount = new AtomicInteger();

  @Test
  void undisturbedJobHasOneAttempt() {
    List<@Nullable Throwable> failures =
        runRanks(
            _ -> Settings.DEFAULTS,
            (world, attempt) -> {
              assertThat(attempt.getIndex()).isZero();
              assertThat(attempt.getPreviousRank(world.rank())).isEqualTo(world.rank());
              assertThatIllegalArgumentException()
                  .isThrownBy(() -> attempt.getPreviousRank(2))
                  .withMessage("rank is 2, but must be 0 to 1 in attempt 0");
            });

    assertThat(failures).containsOnlyNulls();
    assertThat(entryCount).hasValue(2);
  }

  @Test
  void exceptionEndsTheJobOnEveryRank() {
    var thrown = new IOException("injected failure");
    List<@Nullable Throwable> failures =
        runRanks(
            _ -> Settings.DEFAULTS,
            (world, _) -> {
              if (world.rank() == 1) {
                throw thrown;
              }
            });

    assertThat(failures)
        .allSatisfy(failure -> assertThat(failure).hasMessage("Rank 1 threw " + thrown));
    assertThat(failures.get(1)).hasCause(thrown);
    assertThat(entryCount).hasValue(2);
  }

  @Test
  void startupFailureOfOneRankEndsTheJobOnEveryRank() {
    List<@Nullable Throwable> failures =
        runRanks(
            rank -> Settings.DEFAULTS.with(Setting.USING, rank == 1 ? "allreduce=absent" : ""),
            (_, _) -> {});

    assertThat(failures).allSatisfy(failure -> assertThat(failure).hasMessageContaining("absent"));
    assertThat(failures.getFirst()).isInstanceOf(TuttiException.class);
    assertThat(entryCount).hasValue(0);
  }

  /** Returns what each rank threw. */
  private List<@Nullable Throwable> runRanks(IntFunction<Settings> settings, Job.ElasticBody body) {
    Job.ElasticBody countedBody =
        (world, attempt) -> {
          entryCount.incrementAndGet();
          body.run(world, attempt);
        };
    var ranks =
        ThreadExchange.createRendezvousList(2, Settings.DEFAULTS).stream()
            .map(rendezvous ->
                CompletableFuture.runAsync(
                    () ->
                        ElasticJob.runJob(
                            rendezvous, settings.apply(rendezvous.rank()), countedBody),
                    Thread.ofPlatform().daemon()::start))
            .toList();
    return ranks.stream()
        .map(rank -> rank.handle((_, thrown) -> thrown == null ? null : thrown.getCause()).join())
        .toList();
  }
}
