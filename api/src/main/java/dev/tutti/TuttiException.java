package dev.tutti;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The cause of every failed call. Its message names the ranks and the calls concerned. */
public final class TuttiException extends RuntimeException {
  private static final long serialVersionUID = 2;

  /** The category of a failure. */
  public enum Kind {
    /** The ranks' calls, counts or types differ, or a rank returned without making a call. */
    MISMATCH,
    /** The timeout of {@link Communicator#withTimeout} expired. */
    TIMEOUT,
    /** The ranks wait for each other, and no other thread can make a call. */
    DEADLOCK,
    /** A rank cancelled the call's future, completed it, or timed it out. */
    CANCELLED,
    /** A rank's body, op or codec threw, or its arguments were rejected. */
    RANK_FAILED,
    /** A rank's process terminated, or its host is unreachable. */
    RANK_LOST,
    /** The network does not deliver between two ranks that are both alive. */
    NETWORK,
    /** The job ended before the call could finish. */
    JOB_CLOSED,
    /** The job could not start. */
    STARTUP
  }

  private final Kind kind;
  private final int[] ranks;
  private final transient @Nullable Runnable readListener;

  /** An exception of kind {@link Kind#RANK_FAILED} that names no rank. */
  public TuttiException(String message, @Nullable Throwable cause) {
    this(Kind.RANK_FAILED, List.of(), message, cause);
  }

  public TuttiException(Kind kind, List<Integer> ranks, String message, @Nullable Throwable cause) {
    this(kind, ranks, message, cause, null);
  }

  /**
   * For Tutti's own use, to detect errors that the program never read. {@code readListener} runs
   * whenever the message is read, which includes a JDK future wrapping this exception.
   */
  public TuttiException(
      Kind kind,
      List<Integer> ranks,
      String message,
      @Nullable Throwable cause,
      @Nullable Runnable readListener) {
    super(message, cause);
    this.kind = kind;
    this.ranks = ranks.stream().mapToInt(Integer::intValue).toArray();
    this.readListener = readListener;
  }

  public Kind getKind() {
    return kind;
  }

  /** The job ranks that the message names as the cause, in ascending order. */
  public List<Integer> getRanks() {
    return Arrays.stream(ranks).boxed().toList();
  }

  @Override
  public @Nullable String getMessage() {
    if (readListener != null) {
      readListener.run();
    }
    return super.getMessage();
  }
}
