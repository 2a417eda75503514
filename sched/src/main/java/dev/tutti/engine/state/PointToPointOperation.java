package dev.tutti.engine.state;

import dev.tutti.engine.call.CompiledCall;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.schedule.Instruction;

/** A send, receive or probe, which matches by peer and tag. */
public final class PointToPointOperation extends Operation {
  private final PointToPointEnvelope envelope;
  private boolean matched;

  PointToPointOperation(
      MatchContext context,
      CompiledCall call,
      PointToPointEnvelope envelope,
      MemoryRegion payload,
      long timeoutNs,
      CompletionListener listener) {
    super(context, call, new MemoryRegion[] {payload}, timeoutNs, listener);
    this.envelope = envelope;
  }

  public PointToPointEnvelope envelope() {
    return envelope;
  }

  /** The job rank that a receive or probe accepts, or {@link PointToPointEnvelope#ANY}. */
  public int getSourceJobRank() {
    return envelope.peer == PointToPointEnvelope.ANY
        ? envelope.peer
        : context.group.members[envelope.peer];
  }

  /**
   * Replaces the wildcards of a receive or probe with the header of the message that it matched.
   */
  public void recordMatch(int sourceJobRank, int tag, long contentType, long byteCount) {
    matched = true;
    envelope.peer = context.group.rankOf(sourceJobRank);
    envelope.tag = tag;
    envelope.contentType = contentType;
    envelope.byteCount = byteCount;
  }

  @Override
  public boolean isUnmatchedReceive() {
    return !envelope.isSend && !matched;
  }

  @Override
  int getPeer(Instruction step) {
    return envelope.peer;
  }

  /** Such as "communicator world: probe(from rank 1, tag 0)". */
  @Override
  public String toString() {
    return context.name() + ": " + call.signature;
  }
}
