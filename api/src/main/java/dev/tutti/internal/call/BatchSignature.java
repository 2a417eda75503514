package dev.tutti.internal.call;

import static dev.tutti.hash.Hashes.mix;

import dev.tutti.compile.BatchMember;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.batch.ReferenceCalls;
import dev.tutti.engine.call.BatchContents;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.call.CompiledCall;
import dev.tutti.engine.call.PeerTags;
import dev.tutti.engine.call.PeerTypes;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.Step;
import dev.tutti.show.model.TextFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What ranks must agree on about a batch. The size of a joined message does not check the sizes of
 * its parts, so the tag for a peer is a hash of every message that is exchanged with it.
 */
final class BatchSignature implements PeerTags, BatchContents {
  private static final int MAX_DESCRIBED_CALLS = 3;

  private record SignedCall(Collective collective, CompiledCall compiled, BatchMember member) {
    /** Commutative, since the two ends order their steps differently. */
    long hashMessages(int peer, boolean sent) {
      return streamMessages(peer, sent).mapToLong(this::hashMessage).sum();
    }

    long hashMessage(Step message) {
      long hash = mix(mix(message.ordinal(), message.bytes()), member.rounds().getRound(message));
      return mix(hash, getTypeTag(message.peer(), message.kind() == Opcode.SEND));
    }

    String describeMessages(int peer, boolean sent) {
      long typeTag = getTypeTag(peer, sent);
      return streamMessages(peer, sent).mapToLong(Step::bytes).sum()
          + " bytes"
          + (typeTag == 0 ? "" : " of " + PeerTypes.describeTag(typeTag));
    }

    private Stream<Step> streamMessages(int peer, boolean sent) {
      return member.schedule().getSteps().stream()
          .filter(step -> step.peer() == peer && (step.kind() == Opcode.SEND) == sent);
    }

    private long getTypeTag(int peer, boolean sent) {
      PeerTags types = compiled.peerTags;
      return types == null ? 0 : sent ? types.getSendTag(peer) : types.getReceiveTag(peer);
    }
  }

  private final int rank;
  private final List<SignedCall> calls = new ArrayList<>();
  private final long[] sendHashes;
  private final long[] receiveHashes;
  private long hash = mix(0, "batch");

  BatchSignature(int rank, int rankCount) {
    this.rank = rank;
    sendHashes = new long[rankCount];
    receiveHashes = new long[rankCount];
  }

  void addCall(Collective collective, CompiledCall compiled, BatchMember member) {
    var call = new SignedCall(collective, compiled, member);
    hash = mix(hash, compiled.signature.fingerprint(0));
    for (Step step : member.schedule().getSteps()) {
      if (step.kind().isMessage()) {
        long[] hashes = step.kind() == Opcode.SEND ? sendHashes : receiveHashes;
        hashes[step.peer()] += mix(calls.size(), call.hashMessage(step));
      }
    }
    calls.add(call);
  }

  CallSignature toCallSignature() {
    return new CallSignature(hash, this::describeBatch, this);
  }

  @Override
  public long getSendTag(int peer) {
    return CallSignature.toTag(sendHashes[peer]);
  }

  @Override
  public long getReceiveTag(int peer) {
    return CallSignature.toTag(receiveHashes[peer]);
  }

  @Override
  public List<Long> computeDigests(int peer) {
    List<Long> digests = new ArrayList<>(calls.size());
    for (SignedCall call : calls) {
      long ascending = call.hashMessages(peer, rank < peer);
      long descending = call.hashMessages(peer, rank > peer);
      digests.add(mix(mix(call.compiled.signature.fingerprint(0), ascending), descending));
    }
    return digests;
  }

  @Override
  public String describeCall(int index, int peer) {
    SignedCall call = calls.get(index);
    return ReferenceCalls.isIrregular(call.collective)
        ? "%s, which sends the other rank %s and expects %s from it"
            .formatted(
                call.compiled.signature,
                call.describeMessages(peer, true),
                call.describeMessages(peer, false))
        : call.compiled.signature.toString();
  }

  /** Such as "batch of 5 calls [barrier(), barrier(), barrier(), …]". */
  private String describeBatch() {
    return calls.stream()
        .limit(MAX_DESCRIBED_CALLS)
        .map(call -> call.compiled.signature.toString())
        .collect(
            Collectors.joining(
                ", ",
                "batch of " + TextFormat.formatCount(calls.size(), "call") + " [",
                calls.size() > MAX_DESCRIBED_CALLS ? ", …]" : "]"));
  }
}
