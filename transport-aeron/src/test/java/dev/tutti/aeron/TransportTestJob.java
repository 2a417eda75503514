package dev.tutti.aeron;

import dev.tutti.transport.Transport;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Phaser;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;

/** Runs the ranks of a job as threads. */
final class TransportTestJob {
  private final String[] lines;
  private final Phaser exchange;

  TransportTestJob(int rankCount) {
    lines = new String[rankCount];
    exchange = new Phaser(rankCount);
  }

  static TransportOptions createOptions(TransportMode mode, Path directory) {
    return new TransportOptions(mode, null, true, directory, "", Duration.ofSeconds(60), 0, true);
  }

  static void run(int rankCount, TransportOptions options, Consumer<TransportPeer> body) {
    run(rankCount, _ -> options, body);
  }

  /** No rank closes before the last has finished, as in the engine's shutdown protocol. */
  static void run(
      int rankCount, IntFunction<TransportOptions> options, Consumer<TransportPeer> body) {
    var job = new TransportTestJob(rankCount);
    var working = new Phaser(rankCount);
    job.forEachRank(rank -> {
      try (var transport = job.connect(rank, options.apply(rank))) {
        var local = new TransportPeer(transport);
        try {
          body.accept(local);
        } finally {
          working.arrive();
        }
        local.pollUntil(() -> working.getPhase() > 0);
      }
    });
  }

  Transport connect(int rank, TransportOptions options) {
    return AeronTransport.connect(
        rank, lines.length, BootstrapExchange.ofAllGather(createAllGather(rank)), options);
  }

  Function<String, List<String>> createAllGather(int rank) {
    return line -> {
      lines[rank] = line;
      exchange.arriveAndAwaitAdvance();
      return List.of(lines);
    };
  }

  /** Runs a thread for each rank, and throws the first failure. */
  void forEachRank(IntConsumer body) {
    var all = new ArrayList<CompletableFuture<Void>>();
    var done = new CompletableFuture<Void>();
    for (int rank = 0; rank < lines.length; rank++) {
      int threadRank = rank;
      var run =
          CompletableFuture.runAsync(
              () -> body.accept(threadRank), Thread.ofPlatform().daemon()::start);
      all.add(
          run.exceptionally(e -> {
            done.completeExceptionally(e);
            return null;
          }));
    }
    var _ =
        CompletableFuture.allOf(all.toArray(CompletableFuture<?>[]::new))
            .thenAccept(done::complete);
    try {
      done.join();
    } catch (CompletionException e) {
      throw new AssertionError(e.getCause());
    }
  }
}
