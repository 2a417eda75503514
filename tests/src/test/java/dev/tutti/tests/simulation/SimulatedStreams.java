package dev.tutti.tests.simulation;

import static dev.tutti.tests.simulation.SimulationRun.require;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tutti.transport.Streams;
import dev.tutti.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;

/**
 * The streams between the hosts of a {@link SimulatedNetwork}. They exercise every behaviour that
 * {@link Streams} allows: few connections, reads and writes that end at any byte, back pressure,
 * and bytes that overtake frames or lag behind them.
 */
final class SimulatedStreams {
  private record Delivery(long dueNs, ByteBuffer bytes) {}

  /** The engine's chunk size, which need not be a multiple of an element, or hold one. */
  final int chunkBytes;

  private final SimulatedNetwork network;
  private final int ranksPerHost;
  private final SplittableRandom random;
  private final long minMessageBytes;
  private final int maxConnectionCount;
  private final int maxTransferBytes;
  private final int capacity;
  private final long delayNs;
  private final List<Endpoint> endpoints = new ArrayList<>();
  private int inFlightCount;

  SimulatedStreams(SimulatedNetwork network, int ranksPerHost, SplittableRandom random) {
    this.network = network;
    this.ranksPerHost = ranksPerHost;
    this.random = random;
    chunkBytes = random.nextInt(16) == 0 ? 7 : random.nextInt(64, 4096);
    minMessageBytes = random.nextInt(4) == 0 ? Streams.UNAVAILABLE : 1L << random.nextInt(13);
    maxConnectionCount = 1 << random.nextInt(3);
    maxTransferBytes = 256 << random.nextInt(8);
    capacity = 1 << random.nextInt(1, 6);
    delayNs = 1L << random.nextInt(20);
    for (int rank = 0; rank < network.rankCount; rank++) {
      endpoints.add(new Endpoint(rank));
    }
  }

  Endpoint getEndpoint(int rank) {
    return endpoints.get(rank);
  }

  boolean isEmpty() {
    return inFlightCount == 0;
  }

  /** Most transfers are as long as they may be, and the others end at a random byte. */
  private int chooseByteCount(long availableBytes) {
    int maxBytes = (int) Math.min(availableBytes, maxTransferBytes);
    return random.nextInt(4) == 0 ? random.nextInt(maxBytes + 1) : maxBytes;
  }

  /** One rank's streams. */
  final class Endpoint implements Streams {
    private final int rank;
    private final BitSet reservedPeers = new BitSet();
    private final Map<Integer, ArrayDeque<Delivery>> inboundBySource = new TreeMap<>();
    private boolean closed;

    private Endpoint(int rank) {
      this.rank = rank;
    }

    @Override
    public long getMinMessageBytes(int peer) {
      return peer / ranksPerHost == rank / ranksPerHost ? UNAVAILABLE : minMessageBytes;
    }

    @Override
    public boolean beginWriting(int peer) {
      require(getMinMessageBytes(peer) != UNAVAILABLE, "no stream reaches the peer");
      if (reservedPeers.cardinality() < maxConnectionCount && random.nextBoolean()) {
        reservedPeers.set(peer);
      }
      return reservedPeers.get(peer);
    }

    @Override
    public int write(int peer, MemorySegment source, boolean more) {
      require(!closed && reservedPeers.get(peer), "a write without a connection");
      Endpoint target = getEndpoint(peer);
      var queue = target.inboundBySource.computeIfAbsent(rank, _ -> new ArrayDeque<>());
      int byteCount = queue.size() < capacity ? chooseByteCount(source.byteSize()) : 0;
      if (byteCount > 0 && !target.closed) {
        byte[] bytes = network.corruptor.apply(source.asSlice(0, byteCount).toArray(JAVA_BYTE));
        queue.add(new Delivery(network.nowNs + random.nextLong(delayNs), ByteBuffer.wrap(bytes)));
        inFlightCount++;
      }
      return byteCount;
    }

    @Override
    public void endWriting(int peer) {
      reservedPeers.clear(peer);
    }

    @Override
    public int read(int peer, MemorySegment target) {
      require(!closed && target.byteSize() > 0, "a read after the close, or of no bytes");
      ArrayDeque<Delivery> queue = inboundBySource.get(peer);
      int maxBytes = chooseByteCount(target.byteSize());
      int byteCount = 0;
      while (byteCount < maxBytes && isReadable(queue)) {
        ByteBuffer bytes = queue.element().bytes();
        int length = Math.min(bytes.remaining(), maxBytes - byteCount);
        MemorySegment.copy(MemorySegment.ofBuffer(bytes), 0, target, byteCount, length);
        byteCount += length;
        if (!bytes.position(bytes.position() + length).hasRemaining()) {
          queue.remove();
          inFlightCount--;
        }
      }
      return byteCount;
    }

    void reportReadableStreams(Transport.Receiver receiver) {
      inboundBySource.forEach((source, queue) -> {
        if (isReadable(queue) && random.nextInt(4) == 0) {
          receiver.onStreamReadable(source);
        }
      });
    }

    void close() {
      closed = true;
      inboundBySource.values().forEach(queue -> inFlightCount -= queue.size());
      inboundBySource.clear();
    }

    private boolean isReadable(ArrayDeque<Delivery> queue) {
      return queue != null && !queue.isEmpty() && queue.element().dueNs() <= network.nowNs;
    }
  }
}
