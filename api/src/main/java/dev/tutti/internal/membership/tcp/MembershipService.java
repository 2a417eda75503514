package dev.tutti.internal.membership.tcp;

import dev.tutti.TuttiException;
import dev.tutti.internal.membership.Agreement;
import dev.tutti.internal.membership.AgreementListener;
import dev.tutti.internal.membership.Decision;
import dev.tutti.internal.membership.Member;
import dev.tutti.internal.membership.Vote;
import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs a member's {@link Agreement} on a thread of its own, so that it answers the other members
 * while the body runs. One other thread votes; any thread may call {@link #leave}.
 */
public final class MembershipService implements AutoCloseable {
  /** The loss of the member in {@code slot}, which may be this one. */
  public record MemberLoss(int slot, String reason) {}

  private record RoundEnd(Decision decision, RoundFutures nextRound) {}

  private record RoundFutures(CompletableFuture<MemberLoss> loss, CompletableFuture<RoundEnd> end) {
    RoundFutures() {
      this(new CompletableFuture<>(), new CompletableFuture<>());
    }
  }

  private final Member self;
  private final Predicate<Decision> isLastDecision;
  private final TcpAgreementNetwork network;
  private final Agreement agreement;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<@Nullable Void> stopped = new CompletableFuture<>();
  private RoundFutures voterRound = new RoundFutures();

  // Confined to the service's thread.
  private RoundFutures serviceRound = voterRound;
  private boolean running = true;

  /**
   * Starts the service, which then owns {@code serverSocket}.
   *
   * @param founders the members of round 0, or none if this member replaces a lost one
   * @param isLastDecision stops the service. Otherwise the members that leave first would make the
   *     others elect one leader after another
   */
  public MembershipService(
      ServerSocketChannel serverSocket,
      MemberDirectory directory,
      List<Member> founders,
      Predicate<Decision> isLastDecision)
      throws IOException {
    this.isLastDecision = isLastDecision;
    self = directory.self();
    network = new TcpAgreementNetwork(serverSocket, directory);
    agreement = new Agreement(self, network, new RoundPublisher());
    if (!founders.isEmpty()) {
      tasks.add(() -> agreement.start(founders));
    }
    Thread.ofPlatform().daemon().name("tutti-membership").start(this::runEventLoop);
  }

  /** Votes in the current round. */
  public void castVote(Vote vote) {
    submit(() -> agreement.castVote(vote));
  }

  /**
   * Waits for the current round to end, even if the thread is interrupted.
   *
   * @throws TuttiException if this member is out of the job
   */
  public Decision awaitDecision() {
    try {
      RoundEnd end = voterRound.end.join();
      voterRound = end.nextRound;
      return end.decision;
    } catch (CompletionException e) {
      throw (TuttiException) e.getCause();
    }
  }

  /** Returns whether the current round has ended, after waiting for up to {@code timeout}. */
  public boolean awaitRoundEnd(Duration timeout) {
    return voterRound
        .end
        .handle((_, _) -> true)
        .completeOnTimeout(false, timeout.toNanos(), TimeUnit.NANOSECONDS)
        .join();
  }

  /** Completes, on the service's thread, at the first loss in the current round. */
  public CompletableFuture<MemberLoss> getLossFuture() {
    return voterRound.loss;
  }

  /** Completes once this member has left the job. */
  public CompletableFuture<?> getStopFuture() {
    return stopped;
  }

  /** Leaves the job for good, which the other members see as this one's termination. */
  public void leave(String reason) {
    submit(() -> stop(reason, null));
  }

  @Override
  public void close() {
    leave("it left the job");
    stopped.join();
  }

  private void submit(Runnable task) {
    tasks.add(task);
    network.wakeUp();
  }

  private void runEventLoop() {
    try (network) {
      while (running) {
        Runnable task = tasks.poll();
        if (task != null) {
          task.run();
        } else {
          network.poll(agreement);
        }
      }
    } catch (IOException | RuntimeException | Error e) {
      stop("its membership connections failed: " + e, e);
    } finally {
      stopped.complete(null);
    }
  }

  private void stop(String reason, @Nullable Throwable cause) {
    running = false;
    String message = "Rank %d is out of the job: %s".formatted(self.slot(), reason);
    serviceRound.end.completeExceptionally(
        new TuttiException(TuttiException.Kind.RANK_LOST, List.of(self.slot()), message, cause));
    serviceRound.loss.complete(new MemberLoss(self.slot(), reason));
  }

  private final class RoundPublisher implements AgreementListener {
    @Override
    public void onDecided(Decision decision) {
      network.markPathsVerified();
      RoundFutures endedRound = serviceRound;
      serviceRound = new RoundFutures();
      running &= !isLastDecision.test(decision);
      endedRound.end.complete(new RoundEnd(decision, serviceRound));
    }

    @Override
    public void onLossDetected(int slot) {
      serviceRound.loss.complete(
          new MemberLoss(slot, "its process ended, or its host is unreachable"));
    }

    @Override
    public void onExcluded(String reason) {
      stop(reason, null);
    }
  }
}
