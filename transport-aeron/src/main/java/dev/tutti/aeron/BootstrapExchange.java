package dev.tutti.aeron;

import java.util.List;
import java.util.function.Function;

/**
 * The launcher's part in start-up. Only rank 0 needs the records of all ranks; the others need a
 * short summary of them, so an exchange need not send each record to each rank.
 */
@FunctionalInterface
public interface BootstrapExchange {
  /**
   * Publishes this rank's record, and returns the summary of all records. Both are printable ASCII
   * without spaces, and hold no secret.
   *
   * @param bootstrapRecord under 900 characters
   * @param summarizer takes the records in rank order, and has the same result on every rank. It
   *     must be applied on rank 0, and may be on any other.
   */
  String exchangeSummary(String bootstrapRecord, Function<List<String>, String> summarizer);

  /** For a launcher that offers only an all-gather. */
  static BootstrapExchange ofAllGather(Function<String, List<String>> allGather) {
    return (bootstrapRecord, summarizer) -> summarizer.apply(allGather.apply(bootstrapRecord));
  }
}
