package dev.tutti.tests.futures;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** One rank's executors. Their threads are daemons, so that they can outlive its body. */
final class TestExecutors implements AutoCloseable {
  /** The executors below this index can run any number of callbacks that block. */
  static final int UNBOUNDED_COUNT = 5;

  static final int COUNT = 6;

  private final ExecutorService cached =
      Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory());
  private final ExecutorService virtual = Executors.newVirtualThreadPerTaskExecutor();
  private final ExecutorService single =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().factory());
  private final List<Executor> all =
      List.of(StageMethod.SYNCHRONOUS, StageMethod.DEFAULT, Runnable::run, cached, virtual, single);

  Executor get(int index) {
    return all.get(index);
  }

  @Override
  public void close() {
    List.of(cached, virtual, single).forEach(ExecutorService::shutdown);
  }
}
