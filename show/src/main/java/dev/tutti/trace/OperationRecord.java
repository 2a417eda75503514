package dev.tutti.trace;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's execution of one operation. Times are in nanoseconds, or {@link #NEVER}. The component
 * names are part of the trace format.
 *
 * @param context with {@code sequence}, the key that is equal in all records of an operation
 * @param label such as "communicator world, call 42"
 * @param call such as "allreduce(8 × INT32, SUM)"
 * @param share the index of its schedule in {@link JobTrace#shares}
 * @param times the start and the end of each step
 */
@SuppressWarnings("ArrayRecordComponent") // A trace has millions of times.
record OperationRecord(
    int rank,
    long context,
    long sequence,
    String label,
    String call,
    int share,
    long start,
    long end,
    boolean failed,
    long[] times,
    @Nullable CallDetails details) {
  private static final String CALL_NUMBER_PREFIX = ", call ";

  static final long NEVER = -1;

  OperationRecord {
    requireNonNull(label, "an operation has no label");
    requireNonNull(call, "an operation has no call");
    requireNonNull(times, "an operation has no times");
  }

  /** Returns the label of call {@code sequence} of a collective's context. */
  static String formatLabel(String contextName, long sequence) {
    return contextName + CALL_NUMBER_PREFIX + (sequence + 1);
  }

  CallDetails getDetails() {
    return requireNonNullElse(details, CallDetails.NONE);
  }

  OperationRecord withDetails(CallDetails newDetails) {
    return new OperationRecord(
        rank, context, sequence, label, call, share, start, end, failed, times, newDetails);
  }

  boolean isPointToPoint() {
    return !label.endsWith(formatLabel("", sequence));
  }

  String getContextName() {
    return isPointToPoint() ? label : label.substring(0, label.lastIndexOf(CALL_NUMBER_PREFIX));
  }

  /** Such as "allreduce". */
  String getCallName() {
    int end = call.indexOf('(');
    return end < 0 ? call : call.substring(0, end);
  }

  /** Returns whether two records of a collective differ in arguments that must be equal. */
  boolean differsFrom(OperationRecord other) {
    return !isPointToPoint()
        && !call.equals(other.call)
        && !removeOwnCounts(call).equals(removeOwnCounts(other.call));
  }

  private static String removeOwnCounts(String call) {
    return call.replaceAll("\\b(gatherv|scatterv)\\(\\d+", "$1(");
  }

  int stepCount() {
    return times.length / 2;
  }

  long stepStart(int step) {
    return times[2 * step];
  }

  long stepEnd(int step) {
    return times[2 * step + 1];
  }

  boolean isIncomplete() {
    return end == NEVER || failed;
  }

  /** Returns the latest time in this record. */
  long lastEventTime() {
    return LongStream.of(times).reduce(Math.max(start, end), Math::max);
  }

  OperationRecord withEnd(long time, boolean failure) {
    return new OperationRecord(
        rank, context, sequence, label, call, share, start, time, failure, times, details);
  }

  OperationRecord shiftTimes(long offsetNs) {
    long[] shiftedTimes =
        Arrays.stream(times).map(time -> time == NEVER ? NEVER : time + offsetNs).toArray();
    return new OperationRecord(
        rank,
        context,
        sequence,
        label,
        call,
        share,
        start + offsetNs,
        end == NEVER ? NEVER : end + offsetNs,
        failed,
        shiftedTimes,
        details);
  }
}
