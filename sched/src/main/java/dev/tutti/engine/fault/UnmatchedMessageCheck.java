package dev.tutti.engine.fault;

import dev.tutti.engine.call.Failure;
import dev.tutti.engine.protocol.ContextRegistry;
import dev.tutti.engine.protocol.FailureRegistry;
import dev.tutti.engine.protocol.OperationAborter;
import dev.tutti.engine.protocol.OperationRegistry;
import dev.tutti.engine.protocol.SequenceMatcher;
import dev.tutti.engine.protocol.TagMatcher;
import dev.tutti.engine.state.InboundMessage;
import dev.tutti.hash.Hashes;
import java.util.List;
import java.util.Map;

/** Once every frame has arrived, turns what is still unmatched into failures. */
public final class UnmatchedMessageCheck {
  private final int rank;
  private final OperationRegistry operations;
  private final OperationAborter aborter;
  private final SequenceMatcher sequenceMatcher;
  private final TagMatcher tagMatcher;
  private final ContextRegistry contexts;
  private final FailureRegistry failures;
  private final DiagnosisCoordinator diagnoses;

  public UnmatchedMessageCheck(
      int rank,
      OperationRegistry operations,
      OperationAborter aborter,
      SequenceMatcher sequenceMatcher,
      TagMatcher tagMatcher,
      ContextRegistry contexts,
      FailureRegistry failures,
      DiagnosisCoordinator diagnoses) {
    this.rank = rank;
    this.operations = operations;
    this.aborter = aborter;
    this.sequenceMatcher = sequenceMatcher;
    this.tagMatcher = tagMatcher;
    this.contexts = contexts;
    this.failures = failures;
    this.diagnoses = diagnoses;
  }

  void begin() {
    var jobClosed =
        new Failure(
            Failure.FailureKind.JOB_CLOSED, List.of(), "The job ended before a message came");
    // A receive may be posted speculatively, so this failure need not be read.
    aborter.abort(operations.listByAge(), jobClosed.markRead());
    sequenceMatcher.discardUnmatchableMessages();
    for (InboundMessage message : sequenceMatcher.listUnexpectedMessages()) {
      if (provesMismatch(message)) {
        diagnoses.diagnoseUnmatchedMessage(message);
      }
    }
    for (InboundMessage message : tagMatcher.listUnexpectedMessages()) {
      if (provesMismatch(message)) {
        String text =
            "Rank %d left the job without receiving %d bytes that rank %d sent with tag %d"
                .formatted(rank, message.byteCount, message.source.rank, message.sequence);
        var failure =
            new Failure(Failure.FailureKind.MISMATCH, List.of(rank, message.source.rank), text);
        failures.add(Hashes.mix(message.contextId, rank), failure, Map.of());
      }
    }
  }

  boolean isComplete() {
    return diagnoses.isIdle();
  }

  /** After a failure, this rank may rightly never have created the communicator or plan. */
  private boolean provesMismatch(InboundMessage message) {
    return contexts.wasCreated(message.contextId) || !failures.hasGroupFailure();
  }
}
