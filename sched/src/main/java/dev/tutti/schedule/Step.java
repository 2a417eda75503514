package dev.tutti.schedule;

import dev.tutti.memory.IndexedItems;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One vertex of a compiled schedule. The component names are part of the JSON formats.
 *
 * <p>A receive has two phases. It is <em>posted</em> when its gate completes, after which its
 * sender can complete. It is <em>applied</em> to memory when all steps in {@code after} have
 * completed too.
 *
 * @param peer the remote rank of a message, never the local rank; -1 for other steps
 * @param ordinal the message's index among those in this direction between the two ranks
 * @param bytes the number of bytes transferred, or {@link #WHOLE_SLOT}
 * @param reducer an index into the operation's reducers; 0 in every dense collective
 * @param gate the index of the step after which a receive is posted, which is also in {@code
 *     after}; or {@link #UNGATED}
 * @param after the indices of the predecessors, without duplicates
 */
public record Step(
    Opcode kind,
    int peer,
    int ordinal,
    long bytes,
    OperandAddress target,
    OperandAddress left,
    OperandAddress right,
    int reducer,
    @Nullable IndexedItems items,
    int gate,
    List<Integer> after) {
  public static final int UNGATED = -1;

  /** The size of the memory bound to the slot that a send or copy reads, or a receive writes. */
  public static final long WHOLE_SLOT = -1;

  /** Rejects null operands, since a deserialized file may omit one. */
  public Step {
    Objects.requireNonNull(target, "a step has no target");
    Objects.requireNonNull(left, "a step has no left operand");
    Objects.requireNonNull(right, "a step has no right operand");
  }

  public Step withBytes(long byteCount) {
    return new Step(
        kind, peer, ordinal, byteCount, target, left, right, reducer, items, gate, after);
  }
}
