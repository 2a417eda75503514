package dev.tutti.aeron.ipc;

import static dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight.HEADER_LENGTH;
import static dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight.RESERVED_VALUE_OFFSET;
import static dev.tutti.shaded.agrona.BitUtil.CACHE_LINE_LENGTH;

import dev.tutti.aeron.common.EmbeddedMediaDriver;
import dev.tutti.aeron.common.FirstErrorHandler;
import dev.tutti.aeron.common.TransportException;
import dev.tutti.aeron.shm.SharedMemoryAllocator;
import dev.tutti.shaded.aeron.Image;
import dev.tutti.shaded.aeron.Publication;
import dev.tutti.shaded.aeron.driver.Configuration;
import dev.tutti.shaded.aeron.driver.MediaDriver;
import dev.tutti.shaded.aeron.logbuffer.BufferClaim;
import dev.tutti.shaded.aeron.logbuffer.FrameDescriptor;
import dev.tutti.shaded.agrona.BitUtil;
import dev.tutti.shaded.agrona.CloseHelper;
import dev.tutti.shaded.agrona.UnsafeApi;
import dev.tutti.transport.Transport.Receiver;
import org.jspecify.annotations.Nullable;

/**
 * Carries frames between the ranks of a host over Aeron IPC.
 *
 * <p>Each Aeron fragment fills whole cache lines, to avoid false sharing between the reader of one
 * and the writer of the next. Its reserved value holds the source rank and the unpadded length. A
 * large frame is stored in the {@link OutOfLineFrameStore}, and its fragment holds only a pointer.
 */
public final class IpcLink implements AutoCloseable {
  /** Each frame moves several cache lines between cores, so few large frames are the fastest. */
  public static final int MAX_FRAME_BYTES = FrameRingBuffer.computeMaxFrameBytes(1);

  /** Beyond this, zeroing the log costs more than following a pointer. */
  private static final int MAX_INLINE_BYTES = 6 * CACHE_LINE_LENGTH - HEADER_LENGTH;

  private static final int POINTER_BYTES = CACHE_LINE_LENGTH - HEADER_LENGTH;

  /** About as many cache lines as a core can have in flight. */
  private static final int PREFETCH_BYTES = (1 << 10) + FrameRingBuffer.HEADER_BYTES;

  private static final long OUT_OF_LINE_FLAG = Long.MIN_VALUE;
  private static final int NO_PEER = -1;
  private static final long CYCLE_INTERVAL_NS = 20_000;

  /**
   * A duty cycle costs as much as several small collectives, and frees nothing until the receiver
   * reads.
   */
  private static final int FAILED_CLAIMS_PER_CYCLE = 32;

  private final long sourceBits;
  private final IpcChannels channels;
  private final Publication[] publications;
  private final ImageReader[] readers;
  private final OutOfLineFrameStore frameStore;

  private final FirstErrorHandler errorHandler;
  private final int maxFrameBytes;
  private final BufferClaim claim = new BufferClaim();

  /** Non-null only on the host's lowest rank. It frees log space only in its duty cycles. */
  private final @Nullable EmbeddedMediaDriver driver;

  /** The traffic after which a duty cycle is due: a quarter of the publication window. */
  private final long cycleBytes;

  /** The destination of the claimed out-of-line frame, or {@link #NO_PEER}. */
  private int outOfLinePeer = NO_PEER;

  private long bytesSinceCycle;
  private long lastCycleNs;
  private long failedClaimCount;

  /** Keeps the JIT from eliminating the loads in {@link #prefetch}. */
  @SuppressWarnings("UnusedVariable")
  private long prefetchSink;

  public IpcLink(
      int rank,
      IpcChannels channels,
      @Nullable EmbeddedMediaDriver driver,
      SharedMemoryAllocator memory,
      FirstErrorHandler errorHandler) {
    this.sourceBits = (long) rank << Integer.SIZE;
    this.channels = channels;
    this.publications = channels.getPublications();
    Image[] images = channels.getImages();
    readers = new ImageReader[images.length];
    for (int i = 0; i < readers.length; i++) {
      readers[i] = new ImageReader(images[i], channels.getCounters());
    }
    frameStore = new OutOfLineFrameStore(memory, publications.length, channels.getLocalRankCount());
    this.driver = driver;

    this.errorHandler = errorHandler;
    // A frame must also fit the log, in case there is no memory for a ring.
    maxFrameBytes =
        Math.min(
            FrameRingBuffer.computeMaxFrameBytes(channels.getLocalRankCount()),
            (images[0].mtuLength() & -CACHE_LINE_LENGTH) - HEADER_LENGTH);
    cycleBytes = driver == null ? Long.MAX_VALUE / 2 : images[0].termBufferLength() / 8;
  }

  public static MediaDriver.Context createDriverContext(int localRankCount, int termBytes) {
    int mtu = FrameDescriptor.computeMaxMessageLength(termBytes);
    return new MediaDriver.Context()
        .ipcTermBufferLength(termBytes)
        .ipcMtuLength(Math.min(mtu, Configuration.MAX_UDP_PAYLOAD_LENGTH))
        .toClientsBufferLength(
            EmbeddedMediaDriver.computeResponseBufferBytes(
                IpcChannels.computeRequestCount(localRankCount)));
  }

  public int getMaxFrameBytes() {
    return maxFrameBytes;
  }

  public long claim(int peer, int byteCount) {
    return byteCount <= MAX_INLINE_BYTES
        ? claimInline(peer, byteCount)
        : claimOutOfLine(peer, byteCount);
  }

  private long claimInline(int peer, int byteCount) {
    int padded = BitUtil.align(HEADER_LENGTH + byteCount, CACHE_LINE_LENGTH) - HEADER_LENGTH;
    return claimFragment(peer, padded, sourceBits | byteCount);
  }

  private long claimOutOfLine(int peer, int byteCount) {
    long frame = frameStore.claim(peer, byteCount);
    if (frame == OutOfLineFrameStore.UNSHARED) {
      return claimInline(peer, byteCount);
    }
    outOfLinePeer = frame == 0 ? NO_PEER : peer;
    return frame;
  }

  /**
   * Claims the fragment only at commit: the receiver spins on its cache line, and would take that
   * line from a sender that is still filling the frame.
   */
  private boolean claimPointer(int peer) {
    long pointer =
        claimFragment(
            peer, POINTER_BYTES, OUT_OF_LINE_FLAG | sourceBits | frameStore.getClaimedBytes());
    if (pointer != 0) {
      frameStore.commit(pointer);
    }
    return pointer != 0;
  }

  private long claimFragment(int peer, int byteCount, long reservedValue) {
    var publication = publications[peer];
    if (publication.tryClaim(byteCount, claim) < 0 && !retryClaim(publication, byteCount)) {
      return 0;
    }
    bytesSinceCycle += HEADER_LENGTH + byteCount;
    long header = claim.buffer().addressOffset();
    UnsafeApi.putLong(header + RESERVED_VALUE_OFFSET, reservedValue);
    return header + HEADER_LENGTH;
  }

  /**
   * The first attempt may only have rotated the term, or have hit a limit that the driver can
   * raise.
   */
  private boolean retryClaim(Publication publication, int byteCount) {
    if (publication.availableWindow() <= 0 && failedClaimCount++ % FAILED_CLAIMS_PER_CYCLE == 0) {
      runDriver();
    }
    return publication.tryClaim(byteCount, claim) > 0;
  }

  public boolean commit() {
    int peer = outOfLinePeer;
    outOfLinePeer = NO_PEER;
    if (peer != NO_PEER && !claimPointer(peer)) {
      return false;
    }
    claim.commit();
    // The duty cycle overlaps with the frame's delivery here.
    if (bytesSinceCycle > cycleBytes) {
      runDriver();
    }
    return true;
  }

  public int poll(Receiver receiver) {
    int frameCount = 0;
    for (var reader : readers) {
      if (reader.hasNext() && deliverFragment(reader, receiver)) {
        frameCount++;
      }
    }
    if (bytesSinceCycle > 2 * cycleBytes) {
      runDriver();
    }
    return frameCount;
  }

  /** Returns false for padding and for a corrupt fragment. */
  private boolean deliverFragment(ImageReader reader, Receiver receiver) {
    long header = reader.readFragment();
    if (header == 0) {
      return false;
    }
    int length = reader.getFragmentBytes() - HEADER_LENGTH;
    bytesSinceCycle += HEADER_LENGTH + length;
    long fragment = header + HEADER_LENGTH;
    long reservedValue = UnsafeApi.getLong(header + RESERVED_VALUE_OFFSET);
    int sourceRank = (int) (reservedValue >>> Integer.SIZE) & Integer.MAX_VALUE;
    int byteCount = (int) reservedValue;
    boolean isLocalPeer = sourceRank < publications.length && publications[sourceRank] != null;
    long address = isLocalPeer ? resolveFrame(sourceRank, reservedValue, fragment, length) : 0;
    if (address == 0) {
      errorHandler.onError(
          new TransportException(
              "Corrupt IPC frame: sourceRank=%d, length=%d, fragmentLength=%d"
                  .formatted(sourceRank, byteCount, length)));
      return false;
    }
    if (byteCount > POINTER_BYTES) {
      prefetch(address, Math.min(byteCount, PREFETCH_BYTES));
    }
    receiver.onFrame(sourceRank, address, byteCount);
    if ((reservedValue & OUT_OF_LINE_FLAG) != 0) {
      frameStore.release(sourceRank, fragment);
    }
    return true;
  }

  /** The address of a fragment's frame, or 0 if {@code reservedValue} or the pointer is corrupt. */
  private long resolveFrame(int sourceRank, long reservedValue, long fragment, int length) {
    int byteCount = (int) reservedValue;
    if ((reservedValue & OUT_OF_LINE_FLAG) != 0) {
      return frameStore.resolvePointer(sourceRank, fragment, byteCount);
    }
    return Integer.compareUnsigned(byteCount, length) <= 0 ? fragment : 0;
  }

  /** Loads a frame's cache lines in parallel, before its header has been read and matched. */
  private void prefetch(long address, int byteCount) {
    long sum = 0;
    long end = BitUtil.align(address + byteCount, CACHE_LINE_LENGTH);
    // Ends on equality, which the JIT does not unroll.
    for (long line = address & -CACHE_LINE_LENGTH; line != end; line += CACHE_LINE_LENGTH) {
      sum += UnsafeApi.getLong(line);
    }
    prefetchSink = sum;
  }

  /** Runs the driver for the traffic between other ranks, which this rank does not see. */
  public int maintain(long nowNs) {
    if (Math.abs(nowNs - lastCycleNs) < CYCLE_INTERVAL_NS) {
      return 0;
    }
    lastCycleNs = nowNs;
    return runDriver();
  }

  private int runDriver() {
    bytesSinceCycle = 0;
    return driver == null ? 0 : driver.doWork();
  }

  /** The other ranks have their own mappings of the logs, which outlive the driver. */
  @Override
  public void close() {
    CloseHelper.closeAll(frameStore, channels, driver);
  }
}
