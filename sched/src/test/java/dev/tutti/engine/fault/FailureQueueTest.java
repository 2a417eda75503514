package dev.tutti.engine.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.engine.control.ControlMessage;
import dev.tutti.engine.protocol.FailureRegistry;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FailureQueueTest {
  private final FailureRegistry failures = new FailureRegistry();
  private final List<ControlMessage> sentMessages = new ArrayList<>();
  private Error sendError;
  private final FailureQueue queue =
      new FailureQueue(
          3,
          failures,
          message -> {
            if (sendError != null) {
              throw sendError;
            }
            sentMessages.add(message);
          });

  @Test
  void onlyTheFirstJobFailureIsKeptAndSent() {
    queue.failJob(1, "first", null);
    queue.failJob(2, "second", null);
    assertThat(failures.getJobFailure()).hasToString("RANK_FAILED: first");
    assertThat(sentMessages).hasSize(1);
    assertThat(queue.pendingFailures).hasSize(1);
  }

  @Test
  void internalErrorIsKeptUntilItCanBeReported() {
    sendError = new OutOfMemoryError();
    assertThatThrownBy(() -> queue.onInternalError(new AssertionError("cause")))
        .isInstanceOf(OutOfMemoryError.class);
    sendError = null;
    queue.reportInternalError();
    assertThat(failures.getJobFailure().message()).contains("Rank 3", "cause");
  }

  @Test
  void firstErrorFailsTheJobEvenIfTheSenderStaysUnusable() {
    sendError = new OutOfMemoryError();
    assertThatThrownBy(() -> queue.onInternalError(new AssertionError("cause")))
        .isInstanceOf(OutOfMemoryError.class);
    sendError = new NoClassDefFoundError();
    queue.onInternalError(sendError);
    assertThat(failures.getJobFailure().message()).contains("Rank 3", "cause");
  }
}
