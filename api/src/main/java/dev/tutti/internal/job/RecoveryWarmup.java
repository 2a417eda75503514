package dev.tutti.internal.job;

import dev.tutti.Communicator;
import dev.tutti.Rendezvous;
import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.internal.membership.Member;
import dev.tutti.internal.membership.tcp.MemberDirectory;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.launch.elastic.ElasticLauncher;
import dev.tutti.launch.rendezvous.DefaultRendezvous;
import dev.tutti.launch.rendezvous.ThreadExchange;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/**
 * Runs an elastic job of two threads that loses its rank 0. Most of a first recovery would
 * otherwise go to loading classes: those of the failure path, and on rank 0's successor those of
 * Aeron's driver.
 */
public final class RecoveryWarmup {
  private static final int RANK_COUNT = 2;
  private static final Settings SETTINGS = Settings.DEFAULTS.with(Setting.STARTUP_TIMEOUT, "10");
  private static final AtomicBoolean STARTED = new AtomicBoolean();

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record ThreadLauncher(Rendezvous rendezvous, byte[] secret) implements ElasticLauncher {
    @Override
    public JobRoster join(int port) {
      List<String> ports = rendezvous.allGather(Integer.toString(port));
      List<Member> founders =
          IntStream.range(0, RANK_COUNT)
              .mapToObj(slot -> new Member(slot, 0, Integer.parseInt(ports.get(slot))))
              .toList();
      var addresses = Collections.nCopies(RANK_COUNT, InetAddress.getLoopbackAddress());
      return new JobRoster(
          new MemberDirectory(founders.get(rendezvous.rank()), addresses, _ -> secret),
          founders,
          false);
    }
  }

  private RecoveryWarmup() {}

  /** Does nothing after the first call. Its files are not in /dev/shm, which the real job needs. */
  public static void runOnce() {
    if (STARTED.getAndSet(true)) {
      return;
    }
    byte[] secret = JobKeys.generateRandomBytes(JobKeys.SECRET_BYTES);
    try (var directory = RankDirectory.createDeletedOnExit(RankDirectory.getTemporaryRoot())) {
      CompletableFuture.allOf(
              ThreadExchange.createRendezvousList(RANK_COUNT, SETTINGS).stream()
                  .map(rendezvous ->
                      CompletableFuture.runAsync(
                          () ->
                              runRank(new ThreadLauncher(rendezvous, secret), directory.getPath()),
                          Thread.ofPlatform().daemon().name("tutti-warmup")::start))
                  .toArray(CompletableFuture<?>[]::new))
          .join();
    } catch (RuntimeException _) {
      // Rank 0 always fails. Any other failure only makes the first recovery slower.
    }
  }

  private static void runRank(ThreadLauncher launcher, Path directory) {
    var rendezvous =
        new DefaultRendezvous(launcher.rendezvous.rank(), RANK_COUNT, List::of, true, directory);
    try (var membership = ElasticJob.joinMembers(launcher, rendezvous)) {
      new ElasticJob(
              membership, rendezvous, SETTINGS, (world, _) -> runBody(world, membership), _ -> {})
          .runAttempts();
    }
  }

  private static void runBody(Communicator world, ElasticMembership membership) {
    if (world.size() == RANK_COUNT && world.rank() == 0) {
      membership.leave("the warm-up has ended");
      membership.getStopFuture().join();
    } else {
      world.barrier().join();
    }
  }
}
