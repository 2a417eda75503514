package dev.tutti.internal.message;

import static dev.tutti.engine.state.PointToPointEnvelope.ANY;
import static dev.tutti.internal.call.ArgumentChecks.invalidArgument;

import dev.tutti.Codec;
import dev.tutti.Status;
import dev.tutti.data.Datatype;
import dev.tutti.data.Span;
import dev.tutti.data.access.DataAccess;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.state.PointToPointEnvelope;
import dev.tutti.internal.call.ArgumentChecks;
import dev.tutti.internal.call.CallIssuer;
import dev.tutti.internal.codec.ObjectSerializer;
import dev.tutti.internal.future.OperationFuture;
import dev.tutti.memory.MemoryRegion;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Point-to-point calls. The engine matches messages; this class checks their types and sizes. */
public final class PointToPointCalls {
  /** The content type of an encoded object; no datatype has this code. */
  private static final long OBJECT = 0;

  private PointToPointCalls() {}

  public static CompletableFuture<Void> send(CallIssuer issuer, Span data, int to, int tag) {
    ArgumentChecks.requireUsable(data, "data", false);
    requirePeerAndTag(issuer, to, "to", tag, false);
    PointToPointEnvelope envelope =
        PointToPointEnvelope.createSend(to, tag, DataAccess.encodeType(data.type()));
    return issuer.<Void>start(
        envelope,
        createSignature("send", data.type(), data.count(), "to", to, tag),
        DataAccess.getMemory(data),
        null);
  }

  public static CompletableFuture<Status> receive(
      CallIssuer issuer, Span buffer, int from, int tag) {
    ArgumentChecks.requireUsable(buffer, "data", true);
    requirePeerAndTag(issuer, from, "from", tag, true);
    PointToPointEnvelope envelope =
        PointToPointEnvelope.createReceive(
            from, tag, matched -> checkReceiveBuffer(matched, buffer));
    return issuer.start(
        envelope,
        createSignature("receive", buffer.type(), buffer.count(), "from", from, tag),
        MemoryRegion.NONE,
        () -> createStatus(envelope));
  }

  public static <T> CompletableFuture<Void> send(
      CallIssuer issuer, T value, Codec<T> codec, int to, int tag) {
    requirePeerAndTag(issuer, to, "to", tag, false);
    ObjectSerializer<T> serializer = ObjectSerializer.of(issuer, codec);
    var signature =
        new CallSignature(0, () -> "send(object, " + describePeerAndTag("to", to, tag) + ")");
    return start(
        issuer,
        PointToPointEnvelope.createSend(to, tag, OBJECT),
        signature,
        serializer.encode(value),
        serializer,
        null);
  }

  public static <T> CompletableFuture<T> receive(
      CallIssuer issuer, Codec<T> codec, int from, int tag) {
    ObjectSerializer<T> serializer = ObjectSerializer.of(issuer, codec);
    requirePeerAndTag(issuer, from, "from", tag, true);
    MemoryRegion[] payload = {MemoryRegion.NONE};
    PointToPointEnvelope envelope =
        PointToPointEnvelope.createReceive(
            from,
            tag,
            matched -> {
              requireContentType(matched, OBJECT, "an object");
              payload[0] = serializer.allocateBuffer(matched.byteCount());
              return payload[0];
            });
    var signature =
        new CallSignature(
            0, () -> "receive(object, " + describePeerAndTag("from", from, tag) + ")");
    return start(
        issuer,
        envelope,
        signature,
        MemoryRegion.NONE,
        serializer,
        () -> serializer.decode(envelope.peer(), payload[0]));
  }

  public static CompletableFuture<Status> probe(CallIssuer issuer, int from, int tag) {
    requirePeerAndTag(issuer, from, "from", tag, true);
    PointToPointEnvelope envelope = PointToPointEnvelope.createReceive(from, tag, null);
    var signature =
        new CallSignature(0, () -> "probe(" + describePeerAndTag("from", from, tag) + ")");
    return issuer.start(envelope, signature, MemoryRegion.NONE, () -> createStatus(envelope));
  }

  /**
   * Starts a call on an object, and releases the serializer's buffers when the call ends in any
   * way.
   */
  private static <R> CompletableFuture<R> start(
      CallIssuer issuer,
      PointToPointEnvelope envelope,
      CallSignature signature,
      MemoryRegion payload,
      ObjectSerializer<?> serializer,
      @Nullable Supplier<R> result) {
    var future = new OperationFuture<>(issuer.scheduler(), result);
    future.setCleanup(serializer::release);
    try {
      future.start(
          envelope.createOperation(issuer.group(), signature, payload, issuer.timeoutNs(), future));
      return future;
    } catch (IllegalStateException notStarted) {
      serializer.release();
      throw notStarted;
    }
  }

  private static MemoryRegion checkReceiveBuffer(PointToPointEnvelope envelope, Span buffer) {
    requireContentType(envelope, DataAccess.encodeType(buffer.type()), buffer.type());
    MemoryRegion memory = DataAccess.getMemory(buffer);
    if (envelope.byteCount() > memory.bytes()) {
      throw new PointToPointEnvelope.MismatchException(
          "%s would be truncated: it has %d elements, but the span is %s"
              .formatted(
                  describeMessage(envelope),
                  envelope.byteCount() / buffer.type().byteSize(),
                  buffer));
    }
    return envelope.byteCount() == memory.bytes() ? memory : memory.slice(0, envelope.byteCount());
  }

  private static void requireContentType(
      PointToPointEnvelope envelope, long contentType, Object expected) {
    if (envelope.contentType() != contentType) {
      throw new PointToPointEnvelope.MismatchException(
          "%s holds %s, not %s"
              .formatted(describeMessage(envelope), describeContent(envelope), expected));
    }
  }

  private static String describeContent(PointToPointEnvelope envelope) {
    long code = envelope.contentType();
    if (code == OBJECT) {
      return "an object";
    }
    long elementBytes = DataAccess.decodeByteSize(code);
    return DataAccess.describeTypeCode(code)
        + (elementBytes == 0 ? "" : "[" + envelope.byteCount() / elementBytes + "]");
  }

  private static void requirePeerAndTag(
      CallIssuer issuer, int peer, String name, int tag, boolean allowsWildcards) {
    if (peer != ANY || !allowsWildcards) {
      ArgumentChecks.requireRank(peer, name, issuer.group().size());
    }
    if (tag < 0 && (tag != ANY || !allowsWildcards)) {
      throw invalidArgument(
          "tag is %d, but must be 0 or more%s", tag, allowsWildcards ? ", or ANY" : "");
    }
  }

  private static Status createStatus(PointToPointEnvelope envelope) {
    return new Status(envelope.peer(), envelope.tag(), envelope.byteCount());
  }

  private static String describeMessage(PointToPointEnvelope envelope) {
    return "the message from rank " + envelope.peer() + " with tag " + envelope.tag();
  }

  /** The signature outlives the call, so it must not refer to the span. */
  private static CallSignature createSignature(
      String method, Datatype type, long count, String direction, int peer, int tag) {
    return new CallSignature(
        0,
        () ->
            method
                + "("
                + count
                + " × "
                + type
                + ", "
                + describePeerAndTag(direction, peer, tag)
                + ")");
  }

  private static String describePeerAndTag(String direction, int peer, int tag) {
    return direction
        + (peer == ANY ? " any rank" : " rank " + peer)
        + (tag == ANY ? ", any tag" : ", tag " + tag);
  }
}
