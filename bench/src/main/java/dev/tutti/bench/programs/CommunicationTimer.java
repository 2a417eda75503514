package dev.tutti.bench.programs;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Accumulates the time that a rank spends starting calls and waiting for them. */
final class CommunicationTimer {
  private long elapsedNs;

  <T> CompletableFuture<T> startCall(Supplier<CompletableFuture<T>> call) {
    long startNs = System.nanoTime();
    CompletableFuture<T> future = call.get();
    elapsedNs += System.nanoTime() - startNs;
    return future;
  }

  <T> T awaitCall(Supplier<CompletableFuture<T>> call) {
    long startNs = System.nanoTime();
    T result = call.get().join();
    elapsedNs += System.nanoTime() - startNs;
    return result;
  }

  long getElapsedNs() {
    return elapsedNs;
  }
}
