package dev.tutti.show.model;

import dev.tutti.schedule.Opcode;
import dev.tutti.verify.StepId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step of a drawing. Times are in nanoseconds, and a source DAG has none.
 *
 * @param peers the destination or source ranks of its messages
 * @param action its effect on memory, such as {@code out[0..8) ← in[0..8) ∘ message}
 * @param after its predecessors on the same rank
 * @param origins the indices of the source DAG's vertices that it implements
 * @param start null if it never started
 * @param end null if it never ended
 * @param unfinished whether it never ended, or is an operation that failed
 * @param label in a batch, the calls that it belongs to
 * @param location the source line that wrote it, or that made an operation's call
 * @param operation for an operation in a job's overview, its number
 * @param opens for an operation in a job's overview, the index of the drawing of its steps
 */
public record DrawnStep(
    String kind,
    List<Integer> peers,
    long bytes,
    String action,
    List<StepDependency> after,
    List<Integer> origins,
    @Nullable MessageEndpoint message,
    @Nullable Double start,
    @Nullable Double end,
    boolean unfinished,
    @Nullable String label,
    @Nullable String location,
    @Nullable Integer operation,
    @Nullable Integer opens) {
  /** A predecessor's index, and the reason for the dependency. */
  public record StepDependency(int step, String reason) {}

  /**
   * The matching information of a compiled send or receive.
   *
   * @param ordinal its index among the messages from this source to this destination
   * @param partner the index of the peer's matching step, or null if there is none
   * @param gate the step after which a receive is posted, or null if it is posted at the start
   */
  public record MessageEndpoint(int ordinal, @Nullable Integer partner, @Nullable Integer gate) {}

  /** Creates the bar of one operation in a job's overview. */
  public static DrawnStep ofOperation(
      JobDetails.TracedCall call,
      double start,
      @Nullable Double end,
      boolean unfinished,
      @Nullable Integer opens) {
    return new DrawnStep(
        "operation",
        List.of(),
        0,
        "#" + call.operation() + " " + call.call(),
        List.of(),
        List.of(),
        null,
        start,
        end,
        unfinished,
        null,
        call.site(),
        call.operation(),
        opens);
  }

  /** Returns 0 for a step that never ended. */
  public double getDuration() {
    return start == null || end == null ? 0 : end - start;
  }

  /** Returns a name such as {@code send to 3}. {@code peer} is negative for a local step. */
  public static String formatName(Opcode kind, int peer) {
    return formatName(StepFormatter.formatKind(kind), peer);
  }

  public String formatName() {
    return category() == StepCategory.OPERATION
        ? action
        : formatName(kind, peers.isEmpty() ? -1 : peers.getFirst());
  }

  public StepCategory category() {
    return StepCategory.of(kind);
  }

  /** Returns the matching receive, or null if this step is not a matched send. */
  public @Nullable StepId receiver() {
    Integer partner = message == null ? null : message.partner();
    return partner == null || category() != StepCategory.SEND
        ? null
        : new StepId(peers.getFirst(), partner);
  }

  private static String formatName(String kind, int peer) {
    return peer < 0
        ? kind
        : kind + (StepCategory.of(kind) == StepCategory.SEND ? " to " : " from ") + peer;
  }
}
