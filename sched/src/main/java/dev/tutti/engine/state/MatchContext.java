package dev.tutti.engine.state;

import dev.tutti.engine.call.CallOrigin;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.hash.Hashes;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A sequence of calls that match by number: a communicator's, or that of a plan, halo, route or
 * callback on it. Each rank derives its id by hashing, so creating one needs no message.
 */
public final class MatchContext {
  /** The kind of context that holds the later operations of a composite call. */
  public static final String CONTINUATION = "rest";

  /** Ends an error message that involves a call that was made in a callback. */
  public static final String CALLBACK_RULE =
      "A call in a callback matches only the same callback on the other ranks: attach it at one"
          + " source location on every rank and branch inside it, or make the call in the body on"
          + " every rank.";

  private static final int HISTORY_LENGTH = 32;

  /** Many contexts, such as that of a callback, never need more. */
  private static final int INITIAL_HISTORY_LENGTH = 2;

  public final long id;
  public final Group group;
  public final long firstSequence;
  public long nextSequence;

  /** The context that this one was created from; null for a communicator's. */
  public final @Nullable MatchContext parent;

  /** Whether its operations are the later ones of a single call. */
  public final boolean continuesCall;

  /** Whether it holds the calls that one callback makes on {@link #parent}. */
  public boolean isCallback;

  /** Whether {@code ContextRegistry} can find it; maintained only for a callback's context. */
  public boolean registered;

  public @Nullable StatisticsCollector statistics;

  private int latestCallbackSite;

  /** The latest runs of equal calls, kept to explain a mismatch; a loop costs no entries. */
  private @Nullable CallSignature[] signatures = new CallSignature[INITIAL_HISTORY_LENGTH];

  private long[] runStarts = new long[INITIAL_HISTORY_LENGTH];
  private final Supplier<String> name;
  private long runCount;
  private @Nullable CallSignature latestSignature;

  MatchContext(long id, Supplier<String> name, Group group, long firstSequence) {
    this(id, name, group, firstSequence, null, false);
  }

  private MatchContext(
      long id,
      Supplier<String> name,
      Group group,
      long firstSequence,
      @Nullable MatchContext parent,
      boolean continuesCall) {
    this.parent = parent;
    this.continuesCall = continuesCall;
    this.id = id;
    this.name = name;
    this.group = group;
    this.firstSequence = firstSequence;
    nextSequence = firstSequence;
  }

  public long id() {
    return id;
  }

  /** Such as "communicator world". */
  public String name() {
    return name.get();
  }

  public Group group() {
    return group;
  }

  /**
   * Creates the context of the {@code kind} of object, such as a "plan", that call {@code sequence}
   * creates.
   */
  public MatchContext createChild(long sequence, String kind) {
    Supplier<String> childName =
        () -> "the " + kind + " of call " + (sequence - firstSequence + 1) + " on " + name();
    boolean continues = kind.equals(CONTINUATION);
    return new MatchContext(
        Hashes.mix(Hashes.mix(id, sequence), kind.hashCode()),
        childName,
        group,
        firstSequence,
        this,
        continues);
  }

  /**
   * Creates the context for the calls that one callback makes on this context.
   *
   * @param callbackId the same on every rank of the group, and for no other callback
   * @param location such as "Heat.java:42"
   */
  public MatchContext createCallbackContext(long callbackId, String location) {
    var child =
        new MatchContext(
            Hashes.mix(id, callbackId),
            () -> name() + " in the callback at " + location,
            group,
            firstSequence,
            this,
            false);
    child.isCallback = true;
    return child;
  }

  /** The context that the program named in its call: itself, unless it is a callback's. */
  public MatchContext getBaseContext() {
    return isCallback && parent != null ? parent : this;
  }

  /** The site of a callback that has made calls on this context, or 0; see {@link CallOrigin}. */
  public int getLatestCallbackSite() {
    return latestCallbackSite;
  }

  public void setLatestCallbackSite(int site) {
    latestCallbackSite = site;
  }

  /** The group's observer, combined with the statistics of this context and its ancestors. */
  @Nullable OperationObserver createObserver() {
    OperationObserver above = parent == null ? group.observer : parent.createObserver();
    return statistics == null ? above : OperationObserver.combine(above, statistics);
  }

  public void addCodecTime(long encodeNs, long decodeNs) {
    for (MatchContext context = this; context != null; context = context.parent) {
      if (context.statistics != null) {
        context.statistics.addCodecTime(encodeNs, decodeNs);
      }
    }
  }

  /** Gives a call the next sequence number. */
  public long takeSequence(CallSignature signature) {
    if (signature != latestSignature) {
      int run = (int) (runCount++ % HISTORY_LENGTH);
      if (run == signatures.length) {
        signatures = Arrays.copyOf(signatures, HISTORY_LENGTH);
        runStarts = Arrays.copyOf(runStarts, HISTORY_LENGTH);
      }
      signatures[run] = signature;
      runStarts[run] = nextSequence;
      latestSignature = signature;
    }
    return nextSequence++;
  }

  /**
   * The call with this sequence number; null if it is in the future or no longer in the history.
   */
  public @Nullable CallSignature findSignature(long sequence) {
    for (long run = runCount - 1;
        sequence < nextSequence && run >= Math.max(0, runCount - HISTORY_LENGTH);
        run--) {
      if (runStarts[(int) (run % HISTORY_LENGTH)] <= sequence) {
        return signatures[(int) (run % HISTORY_LENGTH)];
      }
    }
    return null;
  }

  /** Whether this call may run. In a failed group, only those before the first failed one may. */
  public boolean permitsSequence(long sequence) {
    return group.failure == null || sequence < group.failure.getFirstFailedSequence(id);
  }

  /** Messages carry 32 bits of a sequence number; no peer is ever 2³¹ calls away. */
  public long widenSequence(int sequence) {
    return nextSequence + (sequence - (int) nextSequence);
  }

  /** Such as "communicator world, call 42". */
  public String describeCall(long sequence) {
    return name() + ", call " + (sequence - firstSequence + 1);
  }

  /** The key under which an operation and its unexpected messages are found. */
  public static long computeKey(long contextId, int sequence) {
    return contextId + Integer.toUnsignedLong(sequence);
  }
}
