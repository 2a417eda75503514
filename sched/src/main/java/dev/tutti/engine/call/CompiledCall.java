package dev.tutti.engine.call;

import dev.tutti.memory.Reducer;
import dev.tutti.schedule.Schedule;
import org.jspecify.annotations.Nullable;

/** A call without its memory: compiled once, and run any number of times. */
public final class CompiledCall {
  public final CallSignature signature;
  public final Schedule schedule;
  public final Reducer[] reducers;
  public final @Nullable PeerTags peerTags;

  /** The reducers are in the order by which the schedule's steps name them. */
  public CompiledCall(CallSignature signature, Schedule schedule, Reducer... reducers) {
    this(signature, schedule, reducers, null);
  }

  public CompiledCall(
      CallSignature signature, Schedule schedule, Reducer[] reducers, @Nullable PeerTags peerTags) {
    this.peerTags = peerTags;
    this.signature = signature;
    this.schedule = schedule;
    this.reducers = reducers;
  }

  /** This call as one phase of the composite {@code call}, whose description it takes. */
  public CompiledCall asPhaseOf(CallSignature call) {
    return new CompiledCall(call.combine(signature), schedule, reducers, peerTags);
  }

  /** The same for one call whose messages must also have these types. */
  public CompiledCall withPeerTypes(PeerTypes types) {
    return new CompiledCall(signature, schedule, reducers, types);
  }

  public CallSignature signature() {
    return signature;
  }

  public Schedule schedule() {
    return schedule;
  }
}
