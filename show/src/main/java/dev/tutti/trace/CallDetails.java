package dev.tutti.trace;

import org.jspecify.annotations.Nullable;

/**
 * The optional facts of an {@link OperationRecord}. The component names are part of the trace
 * format.
 *
 * @param site the source line of the call, such as "Heat.java:42", if it was sampled
 * @param failure the message of the error with which it failed
 * @param probedRank for a probe, the job rank that it waits for, or -1 for any
 * @param cancelled whether it is a point-to-point operation that its own rank cancelled
 * @param stepsOmitted whether its schedule was too large for the log
 */
record CallDetails(
    @Nullable String site,
    @Nullable String failure,
    @Nullable Integer probedRank,
    boolean cancelled,
    boolean stepsOmitted) {
  static final CallDetails NONE = new CallDetails(null, null, null, false, false);

  CallDetails withSite(String newSite) {
    return new CallDetails(newSite, failure, probedRank, cancelled, stepsOmitted);
  }

  CallDetails withFailure(String message) {
    return new CallDetails(site, message, probedRank, cancelled, stepsOmitted);
  }

  CallDetails withProbedRank(int rank) {
    return new CallDetails(site, failure, rank, cancelled, stepsOmitted);
  }

  CallDetails withCancellation() {
    return new CallDetails(site, failure, probedRank, true, stepsOmitted);
  }

  CallDetails withoutSteps() {
    return new CallDetails(site, failure, probedRank, cancelled, true);
  }
}
