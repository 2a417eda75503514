package dev.tutti.internal.route;

import static dev.tutti.internal.call.ArgumentChecks.requireNonNull;

import dev.tutti.Codec;
import dev.tutti.dsl.Picks;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.internal.call.CallIssuer;
import dev.tutti.internal.call.CompositeOperation;
import dev.tutti.internal.codec.ObjectSerializer;
import dev.tutti.memory.MemoryOps;
import dev.tutti.memory.MemoryRegion;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;

/** Sends objects along a route. Each is encoded once, however many targets it has. */
final class ObjectTransfer<T> {
  private final RouteTransferBinder binder;
  private final ObjectSerializer<T> serializer;
  private final long[] offsets;
  private final MemoryRegion encoded;

  private ObjectTransfer(
      RouteTransferBinder binder, ObjectSerializer<T> serializer, List<? extends T> values) {
    this.binder = binder;
    this.serializer = serializer;
    offsets = new long[values.size() + 1];
    encoded = serializer.encodeAll(values, offsets);
  }

  static <T> CompletableFuture<List<T>> start(
      CallIssuer issuer, RouteTransferBinder binder, List<? extends T> values, Codec<T> codec) {
    binder.requireInputCount(requireNonNull(values, binder.getInputName()).size());
    ObjectSerializer<T> serializer = ObjectSerializer.of(issuer, codec);
    var transfer = new ObjectTransfer<>(binder, serializer, values);
    String name = binder.getMethodName();
    var signature = new CallSignature(binder.getMethodHash(), () -> name + "(objects)");
    var composite = new CompositeOperation<List<T>>(issuer, signature, serializer::release);
    try {
      binder
          .getExchange()
          .run(
              composite,
              peerRoute ->
                  transfer.createMessage(
                      binder.getSentIndices(binder.getPeerRoutes().get(peerRoute))),
              serializer::allocateBuffer,
              received -> composite.complete(transfer.decode(received)));
    } finally {
      // A user-defined algorithm may have thrown, or an allocation may have failed.
      if (!composite.hasStarted()) {
        serializer.release();
      }
    }
    return composite.getFuture();
  }

  /**
   * Returns one message: the type descriptor, which ends at {@code offsets[0]}, and the objects at
   * {@code indices}.
   */
  private MemoryRegion createMessage(Picks indices) {
    long descriptorBytes = offsets[0];
    if (indices.isRun() && (descriptorBytes == 0 || indices.first() == 0)) {
      long start = offsets[(int) indices.first()] - descriptorBytes;
      return encoded.slice(start, offsets[(int) indices.limit()] - start);
    }
    long byteCount = descriptorBytes;
    for (int n = 0; n < indices.count(); n++) {
      byteCount += getObjectBytes((int) indices.get(n));
    }
    MemoryRegion selected = serializer.allocateBuffer(byteCount);
    MemoryOps.copy(selected, 0, encoded, 0, descriptorBytes);
    long filled = descriptorBytes;
    for (int n = 0; n < indices.count(); n++) {
      int index = (int) indices.get(n);
      MemoryOps.copy(selected, filled, encoded, offsets[index], getObjectBytes(index));
      filled += getObjectBytes(index);
    }
    return selected;
  }

  private long getObjectBytes(int index) {
    return offsets[index + 1] - offsets[index];
  }

  private List<T> decode(IntFunction<MemoryRegion> received) {
    List<T> all = new ArrayList<>(Collections.nCopies(binder.getOutputCount(), null));
    for (int n = 0; n < binder.getPeerRoutes().size(); n++) {
      PeerRoute peerRoute = binder.getPeerRoutes().get(n);
      List<T> values = serializer.decodeAll(peerRoute.peer(), received.apply(n));
      Picks outputIndices = binder.getReceivedIndices(peerRoute);
      for (int i = 0; i < outputIndices.count(); i++) {
        all.set((int) outputIndices.get(i), values.get(i));
      }
    }
    return all;
  }
}
