package dev.tutti.aeron.udp;

import dev.tutti.shaded.aeron.driver.MediaDriver;
import dev.tutti.shaded.aeron.driver.media.SendChannelEndpoint;
import dev.tutti.shaded.aeron.driver.media.UdpChannel;
import dev.tutti.shaded.aeron.protocol.NakFlyweight;
import dev.tutti.shaded.agrona.DirectBuffer;
import dev.tutti.shaded.agrona.concurrent.UnsafeBuffer;
import dev.tutti.shaded.agrona.concurrent.status.AtomicCounter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of Aeron's sending socket, for all publications. {@link SendChannel} has already
 * sent each frame once, so this class passes on only the driver's retransmissions.
 */
final class UdpSendEndpoint extends SendChannelEndpoint {
  private final Consumer<ByteBuffer> retransmissionHandler;
  private final InetSocketAddress feedbackSource = new InetSocketAddress(0);
  private @Nullable DirectBuffer pendingFeedback;
  private boolean retransmitting;

  UdpSendEndpoint(
      UdpChannel channel,
      AtomicCounter indicator,
      MediaDriver.Context context,
      Consumer<ByteBuffer> retransmissionHandler) {
    super(channel, indicator, context);
    this.retransmissionHandler = retransmissionHandler;
  }

  /** The driver needs a channel to register with its selector. An unbound one takes no port. */
  static DatagramChannel openUnboundChannel() {
    try {
      var channel = DatagramChannel.open();
      channel.configureBlocking(false);
      return channel;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void openDatagramChannel(AtomicCounter statusIndicator) {
    receiveDatagramChannel = openUnboundChannel();
  }

  /** Sets the status message or NAK that the next duty cycle reads. */
  void setPendingFeedback(DirectBuffer frame) {
    pendingFeedback = frame;
  }

  @Override
  public @Nullable InetSocketAddress receive(ByteBuffer buffer) {
    DirectBuffer frame = pendingFeedback;
    if (frame == null) {
      return null;
    }
    pendingFeedback = null;
    frame.getBytes(0, buffer.clear(), frame.capacity());
    return feedbackSource;
  }

  /** The driver has no retransmission delay, so it resends within this call. */
  @Override
  public void onNakMessage(
      NakFlyweight nak, UnsafeBuffer buffer, int length, InetSocketAddress source) {
    retransmitting = true;
    try {
      super.onNakMessage(nak, buffer, length, source);
    } finally {
      retransmitting = false;
    }
  }

  @Override
  public int send(ByteBuffer frames) {
    if (retransmitting) {
      retransmissionHandler.accept(frames);
    }
    return frames.remaining();
  }
}
