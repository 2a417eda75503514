package dev.tutti.engine.state;

import dev.tutti.engine.call.CompiledCall;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.call.PeerTags;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.Reducer;
import dev.tutti.schedule.Instruction;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A compiled call bound to memory, and the state of its run. A complete one may be started again.
 */
public abstract sealed class Operation implements Waitable
    permits CollectiveOperation, PointToPointOperation {
  /** The timeout of an operation that has none. */
  public static final long NO_TIMEOUT = Long.MAX_VALUE;

  private static final int MATCHED = 1 << 29;
  private static final int ENDED = 1 << 30;
  private static final int SATISFIED = MATCHED - 1;
  private static final VarHandle DONE;

  static {
    try {
      DONE = MethodHandles.lookup().findVarHandle(Operation.class, "done", boolean.class);
    } catch (ReflectiveOperationException e) {
      throw new ExceptionInInitializerError(e);
    }
  }

  /** Notified outside the engine's lock, on a caller's thread or a callback thread. */
  public interface CompletionListener {
    void onFinished(Operation operation);

    /** Whether the operation's end may lead to more calls. Called under the engine's lock. */
    default boolean mayStartCalls() {
      return false;
    }

    /**
     * Whether a future that is not Tutti's depends on the operation, so that a thread may be
     * waiting for it outside the engine. Called under the engine's lock.
     */
    default boolean hasForeignDependents() {
      return false;
    }
  }

  public final MatchContext context;
  public final CompiledCall call;
  public final Schedule schedule;
  public final MemoryRegion[] slots;
  public final long timeoutNs;
  public final @Nullable CompletionListener listener;

  public @Nullable OperationObserver observer;

  public @Nullable LongFunction<MemoryRegion> openSlotAllocator;
  public @Nullable Failure failure;

  public @Nullable Operation nextFinished;
  public long sequence;
  public long key;
  public long fingerprint;
  public long scratchAddress;
  public int remainingStepCount;
  public int pendingSendCount;
  public boolean registered;
  public boolean notificationTracked;

  /** Set once it is going to fail, after which it must not access its memory. */
  public boolean halted;

  /** How many operations had started before this one. */
  public long startIndex;

  public long startNs;

  /** Cleared by any progress, and set again by the watchdog. */
  public boolean withoutProgress;

  public @Nullable StallState stallState;

  /** Per step: how many of its dependencies are done, and the flags above. */
  private final int[] states;

  private @Nullable InboundMessage @Nullable [] messages;

  private boolean hasRun;

  @SuppressWarnings("UnusedVariable") // Reached through DONE.
  private boolean done;

  Operation(
      MatchContext context,
      CompiledCall call,
      MemoryRegion[] slots,
      long timeoutNs,
      @Nullable CompletionListener listener) {
    this.context = context;
    this.call = call;
    this.schedule = call.schedule;
    this.slots = slots;
    this.timeoutNs = timeoutNs;
    this.listener = listener;
    states = new int[schedule.size()];
  }

  /**
   * Sets, before the start, the allocator for slots that are {@link MemoryRegion#UNKNOWN_SIZE}. It
   * is given a message's size, under the engine's lock, and its result replaces the slot.
   */
  public void setOpenSlotAllocator(@Nullable LongFunction<MemoryRegion> allocator) {
    openSlotAllocator = allocator;
  }

  @Override
  public boolean isComplete() {
    return (boolean) DONE.getAcquire(this);
  }

  /** Null unless it has finished, and failed. */
  public @Nullable Failure failure() {
    return failure;
  }

  public MatchContext context() {
    return context;
  }

  public CompiledCall call() {
    return call;
  }

  /** Its sequence number in its context. A point-to-point operation has none. */
  public long sequence() {
    return sequence;
  }

  /** The sequence number as messages print it, counted from 1. */
  public long callNumber() {
    return sequence - context.firstSequence + 1;
  }

  /** How many operations this engine had started before this run of it. */
  public long startIndex() {
    return startIndex;
  }

  /** The rank in the whole job that a step sends to or receives from. */
  public int getPeerJobRank(int step) {
    return getPeerJobRank(schedule.getInstruction(step));
  }

  public int getPeerJobRank(Instruction step) {
    return context.group.members[getPeer(step)];
  }

  /** The rank in the group that a step sends to or receives from. */
  abstract int getPeer(Instruction step);

  /** The fingerprint in the header of a send's message. */
  public long getSendFingerprint(Instruction send) {
    PeerTags tags = call.peerTags;
    return tags == null ? fingerprint : fingerprint ^ tags.getSendTag(send.peer());
  }

  /** The {@link PeerTags} tag that a receive expects, or 0. */
  public long getReceiveTag(Instruction receive) {
    PeerTags tags = call.peerTags;
    return tags == null ? 0 : tags.getReceiveTag(receive.peer());
  }

  /** How many bytes a step moves in this run. */
  public long getByteCount(int step) {
    return getByteCount(schedule.getInstruction(step));
  }

  public long getByteCount(Instruction step) {
    return step.bytes() == Step.WHOLE_SLOT
        ? slots[step.getSizingOperand().slot()].bytes()
        : step.bytes();
  }

  public void reset() {
    if (hasRun) {
      Arrays.fill(states, 0);
      failure = null;
      stallState = null;
      halted = false;
      withoutProgress = false;
      pendingSendCount = 0;
      DONE.set(this, false);
    }
    hasRun = true;
    remainingStepCount = states.length;
    if (context.group.observer != null || context.group.hasStatistics) {
      observer = context.createObserver();
    }
  }

  public boolean hasForeignDependents() {
    return listener != null && listener.hasForeignDependents();
  }

  public boolean isStalled() {
    return withoutProgress && stallState != null && stallState.stalled;
  }

  /** Whether it is a receive or probe that no message has matched. */
  public boolean isUnmatchedReceive() {
    return false;
  }

  /** Describes it, and in a batch also the call that {@code step} belongs to. */
  public String describeAtStep(Instruction step) {
    return toString();
  }

  public void notifyStepStart(Instruction step) {
    if (observer != null) {
      observer.onStepStart(this, step.index());
    }
  }

  /** Whether the arena of any of its memory has been closed. */
  public boolean hasClosedMemory() {
    for (MemoryRegion slot : slots) {
      if (slot.isClosed()) {
        return true;
      }
    }
    return false;
  }

  /** Takes it out of the list of finished operations, and returns the next. */
  public @Nullable Operation unlinkFinished() {
    Operation next = nextFinished;
    nextFinished = null;
    return next;
  }

  public void notifyListener() {
    Objects.requireNonNull(listener).onFinished(this);
  }

  public void markComplete() {
    DONE.setRelease(this, true);
  }

  public MemoryRegion getMemory(OperandAddress operand) {
    return operand.slot() >= 0 ? slots[operand.slot()] : MemoryRegion.NATIVE;
  }

  /** The operand's offset in its {@link #getMemory}. */
  public long getOffset(OperandAddress operand) {
    return operand.slot() == OperandAddress.SCRATCH_SLOT
        ? scratchAddress + operand.offset()
        : operand.offset();
  }

  public Reducer getReducer(Instruction step) {
    return call.reducers[step.reducer()];
  }

  /** Counts one more of a step's dependencies as ended, and returns whether it was the last. */
  public boolean satisfyDependency(Instruction step) {
    return (++states[step.index()] & SATISFIED) == step.dependencyCount();
  }

  public boolean isReady(Instruction step) {
    return (states[step.index()] & SATISFIED) == step.dependencyCount();
  }

  public boolean isPosted(Instruction step) {
    return step.gate() == Step.UNGATED || hasEnded(step.gate());
  }

  public boolean isMatched(int step) {
    return (states[step] & MATCHED) != 0;
  }

  public void markMatched(int step) {
    states[step] |= MATCHED;
  }

  public boolean hasEnded(int step) {
    return (states[step] & ENDED) != 0;
  }

  public void markEnded(int step) {
    states[step] |= ENDED;
  }

  /** Ends the steps before {@code endIndex} of a chain, whose successors have run already. */
  public void endChainedSteps(int firstIndex, int endIndex) {
    Arrays.fill(states, firstIndex, endIndex, ENDED);
    remainingStepCount -= endIndex - firstIndex;
  }

  /** The message that a receive has matched but not yet consumed. */
  public @Nullable InboundMessage getMessage(int step) {
    return messages == null ? null : messages[step];
  }

  public void setMessage(int step, @Nullable InboundMessage message) {
    if (messages == null) {
      messages = new InboundMessage[states.length];
    }
    messages[step] = message;
  }
}
