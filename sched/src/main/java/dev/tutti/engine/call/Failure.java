package dev.tutti.engine.call;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Why operations fail. One instance is shared by all the operations that fail for its reason. */
public final class Failure {
  /** The public exception has a constant of the same name for each. */
  public enum FailureKind {
    MISMATCH,
    TIMEOUT,
    DEADLOCK,
    CANCELLED,
    RANK_FAILED,
    RANK_LOST,
    NETWORK,
    JOB_CLOSED
  }

  private final FailureKind kind;
  private final List<Integer> ranks;
  private final String message;
  private final @Nullable Throwable cause;
  private volatile boolean read;

  /**
   * Describes a failure.
   *
   * @param ranks the job ranks that {@code message} names as the cause
   * @param cause what was thrown, on the rank where it was thrown
   */
  public Failure(FailureKind kind, List<Integer> ranks, String message, @Nullable Throwable cause) {
    this.kind = kind;
    this.ranks = ranks.stream().distinct().sorted().toList();
    this.message = message;
    this.cause = cause;
  }

  public Failure(FailureKind kind, List<Integer> ranks, String message) {
    this(kind, ranks, message, null);
  }

  public FailureKind kind() {
    return kind;
  }

  public List<Integer> ranks() {
    return ranks;
  }

  public String message() {
    return message;
  }

  public @Nullable Throwable cause() {
    return cause;
  }

  /** Records that a program has seen this failure, so that it does not fail the job at its end. */
  public Failure markRead() {
    read = true;
    return this;
  }

  public boolean isRead() {
    return read;
  }

  @Override
  public String toString() {
    return kind + ": " + message;
  }
}
