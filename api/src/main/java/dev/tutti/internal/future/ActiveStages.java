package dev.tutti.internal.future;

import dev.tutti.engine.completion.CallbackActivity;
import org.jspecify.annotations.Nullable;

/**
 * The stages that a job's end waits for, as an intrusive list: those that are queued or running,
 * and those that wait only for foreign futures. Changed under the scheduler's lock.
 */
final class ActiveStages implements CallbackActivity {
  private static final int MAX_DESCRIBED = 8;

  private final Object lock;
  private @Nullable Stage<?> head;
  private int runningCount;
  private int foreignWaitCount;

  enum StageActivity {
    NONE,
    RUNNING,
    FOREIGN_WAIT
  }

  ActiveStages(Object lock) {
    this.lock = lock;
  }

  void update(Stage<?> stage, StageActivity activity) {
    if (stage.activity == activity) {
      return;
    }
    count(stage.activity, -1);
    count(activity, 1);
    if (stage.activity == StageActivity.NONE) {
      link(stage);
    } else if (activity == StageActivity.NONE) {
      unlink(stage);
    }
    stage.activity = activity;
  }

  @Override
  public boolean isRunning() {
    synchronized (lock) {
      return runningCount > 0;
    }
  }

  /** Also true if one is running, so that a stage is not missed between the two questions. */
  @Override
  public boolean awaitsForeignFuture() {
    synchronized (lock) {
      return foreignWaitCount + runningCount > 0;
    }
  }

  @Override
  public String describe() {
    var text = new StringBuilder();
    synchronized (lock) {
      Stage<?> stage = head;
      for (int i = 0; stage != null && i < MAX_DESCRIBED; i++, stage = stage.nextActive) {
        text.append("\n  ")
            .append(stage.describeCallback())
            .append(
                stage.activity == StageActivity.RUNNING
                    ? " is still running or queued"
                    : " waits for a future that is not Tutti's");
      }
    }
    return text.toString();
  }

  private void count(StageActivity activity, int delta) {
    runningCount += activity == StageActivity.RUNNING ? delta : 0;
    foreignWaitCount += activity == StageActivity.FOREIGN_WAIT ? delta : 0;
  }

  private void link(Stage<?> stage) {
    stage.nextActive = head;
    if (head != null) {
      head.previousActive = stage;
    }
    head = stage;
  }

  private void unlink(Stage<?> stage) {
    if (stage.previousActive == null) {
      head = stage.nextActive;
    } else {
      stage.previousActive.nextActive = stage.nextActive;
    }
    if (stage.nextActive != null) {
      stage.nextActive.previousActive = stage.previousActive;
    }
    stage.previousActive = null;
    stage.nextActive = null;
  }
}
