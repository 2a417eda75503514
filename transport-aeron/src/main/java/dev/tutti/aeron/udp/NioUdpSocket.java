package dev.tutti.aeron.udp;

import dev.tutti.shaded.agrona.CloseHelper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import org.jspecify.annotations.Nullable;

/** The socket for systems other than Linux. Each datagram takes its own system call. */
final class NioUdpSocket implements UdpSocket {
  private final DatagramChannel channel;
  private final UdpPeers peers;
  private final @Nullable InetSocketAddress[] addresses;

  NioUdpSocket(InetAddress ip, int bufferBytes, UdpPeers peers) throws IOException {
    this.peers = peers;
    addresses = new InetSocketAddress[peers.getRankCount()];
    channel = DatagramChannel.open();
    try {
      channel.setOption(StandardSocketOptions.SO_RCVBUF, bufferBytes);
      channel.setOption(StandardSocketOptions.SO_SNDBUF, bufferBytes);
      channel.bind(new InetSocketAddress(ip, 0)).configureBlocking(false);
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  @Override
  public int getPort() {
    return channel.socket().getLocalPort();
  }

  @Override
  public void send(int peer, MemorySegment memory, long offset, int byteCount, int datagramBytes) {
    if (addresses[peer] == null) {
      addresses[peer] = peers.getParameters(peer).toSocketAddress();
    }
    try {
      for (int sent = 0; sent < byteCount; sent += datagramBytes) {
        var datagram = memory.asSlice(offset + sent, Math.min(datagramBytes, byteCount - sent));
        channel.send(datagram.asByteBuffer(), addresses[peer]);
      }
    } catch (IOException e) {
      // Counts as loss. The path monitor reports a route that does not recover.
    }
  }

  @Override
  public int receive(MemorySegment buffer) {
    try {
      ByteBuffer datagram = buffer.asByteBuffer();
      channel.receive(datagram);
      return datagram.position();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    CloseHelper.quietClose(channel);
  }
}
