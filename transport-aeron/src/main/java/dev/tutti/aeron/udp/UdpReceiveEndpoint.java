package dev.tutti.aeron.udp;

import dev.tutti.shaded.aeron.driver.DataPacketDispatcher;
import dev.tutti.shaded.aeron.driver.MediaDriver;
import dev.tutti.shaded.aeron.driver.media.ReceiveChannelEndpoint;
import dev.tutti.shaded.aeron.driver.media.UdpChannel;
import dev.tutti.shaded.agrona.concurrent.status.AtomicCounter;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of Aeron's receiving socket. It reads nothing, since {@link ReceiveChannel}
 * inserts the datagrams, and it passes on the driver's status messages and NAKs.
 */
final class UdpReceiveEndpoint extends ReceiveChannelEndpoint {
  private final Consumer<ByteBuffer> feedbackHandler;

  UdpReceiveEndpoint(
      UdpChannel channel,
      DataPacketDispatcher dispatcher,
      AtomicCounter indicator,
      MediaDriver.Context context,
      Consumer<ByteBuffer> feedbackHandler) {
    super(channel, dispatcher, indicator, context);
    this.feedbackHandler = feedbackHandler;
  }

  @Override
  public void openDatagramChannel(AtomicCounter statusIndicator) {
    receiveDatagramChannel = UdpSendEndpoint.openUnboundChannel();
  }

  @Override
  public @Nullable InetSocketAddress receive(ByteBuffer buffer) {
    return null;
  }

  @Override
  public int sendTo(ByteBuffer frame, InetSocketAddress destination) {
    feedbackHandler.accept(frame);
    return frame.remaining();
  }
}
