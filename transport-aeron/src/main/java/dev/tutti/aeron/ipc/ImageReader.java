package dev.tutti.aeron.ipc;

import static dev.tutti.shaded.aeron.logbuffer.FrameDescriptor.FRAME_ALIGNMENT;
import static dev.tutti.shaded.aeron.logbuffer.FrameDescriptor.PADDING_FRAME_TYPE;
import static dev.tutti.shaded.aeron.protocol.HeaderFlyweight.TYPE_FIELD_OFFSET;

import dev.tutti.shaded.aeron.Image;
import dev.tutti.shaded.aeron.logbuffer.ControlledFragmentHandler;
import dev.tutti.shaded.aeron.logbuffer.Header;
import dev.tutti.shaded.agrona.BitUtil;
import dev.tutti.shaded.agrona.DirectBuffer;
import dev.tutti.shaded.agrona.UnsafeApi;
import dev.tutti.shaded.agrona.concurrent.status.AtomicCounter;
import dev.tutti.shaded.agrona.concurrent.status.CountersReader;
import java.nio.ByteOrder;

/**
 * Reads an image's fragments directly from its log. {@link Image#poll} locates the term and
 * publishes the subscriber position on every call, which costs a tenth of a small collective. This
 * class does both once per <em>chunk</em> of a term.
 */
final class ImageReader implements ControlledFragmentHandler {
  /** A sender may be half a term ahead of the published position, so this barely delays it. */
  private static final int CHUNKS_PER_TERM = 64;

  private final Image image;
  private final AtomicCounter subscriberPosition;

  /** Added to a position in the current term, gives its address. */
  private long addressBase;

  private long nextAddress;
  private long chunkEnd;
  private long termEnd;
  private int fragmentBytes;

  ImageReader(Image image, CountersReader counters) {
    subscriberPosition = new AtomicCounter(counters.valuesBuffer(), image.subscriberPositionId());
    this.image = image;
    addressBase = -image.position();
  }

  /** Whether a fragment or padding is available. */
  boolean hasNext() {
    return (nextAddress < chunkEnd || beginChunk()) && readFrameLength(nextAddress) > 0;
  }

  /** The address of the next fragment's header, or 0 for padding. Valid until the next call. */
  long readFragment() {
    long fragment = nextAddress;
    fragmentBytes = readFrameLength(fragment);
    nextAddress = fragment + BitUtil.align(fragmentBytes, FRAME_ALIGNMENT);
    return UnsafeApi.getShort(fragment + TYPE_FIELD_OFFSET) == PADDING_FRAME_TYPE ? 0 : fragment;
  }

  /** The length of the last fragment read, including its header. */
  int getFragmentBytes() {
    return fragmentBytes;
  }

  /** Returns false while the term is empty, since its address is not known until then. */
  private boolean beginChunk() {
    long position = nextAddress - addressBase;
    if (position > image.position()) {
      subscriberPosition.setRelease(position);
    }
    if (nextAddress >= termEnd) {
      image.controlledPoll(this, 1);
    }
    chunkEnd = Math.min(termEnd, nextAddress + image.termBufferLength() / CHUNKS_PER_TERM);
    return nextAddress < chunkEnd;
  }

  /** Takes the term's address from its first fragment. */
  @Override
  public Action onFragment(DirectBuffer term, int offset, int length, Header header) {
    long position = nextAddress - addressBase;
    nextAddress = term.addressOffset() + (position & (term.capacity() - 1));
    addressBase = nextAddress - position;
    termEnd = term.addressOffset() + term.capacity();
    return Action.ABORT;
  }

  private static int readFrameLength(long fragment) {
    int value = UnsafeApi.getIntAcquire(null, fragment);
    return ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN ? value : Integer.reverseBytes(value);
  }
}
