package dev.tutti.internal.future;

import java.util.Queue;

/** What waits for a {@link TuttiFuture}. Called under the scheduler's lock. */
interface Dependent {
  void onInputComplete(TuttiFuture<?> input, Queue<ReadyTask> ready);

  /** Whether it no longer needs to hear of its inputs. */
  boolean isObsolete();
}
