package dev.tutti.aeron;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.shaded.agrona.CloseHelper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Traffic that is not the job's, sent to the sockets of a job that the test started. */
class ForeignTrafficTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void unauthenticatedConnectionsDoNotDisplaceRanks(boolean oneHost) {
    var job = new TransportTestJob(2);
    var clients = new ArrayList<SocketChannel>();
    job.forEachRank(rank -> {
      var exchange =
          job.createAllGather(rank)
              .andThen(lines -> {
                if (rank == 1) {
                  openUnauthenticatedConnections(
                      BootstrapRecord.decode(0, lines.getFirst()).control().port(), clients);
                }
                return lines;
              });
      try (var transport =
          AeronTransport.connect(
              rank,
              2,
              BootstrapExchange.ofAllGather(exchange),
              TransportOptions.LOCAL.withOneHost(oneHost))) {
        new TransportPeer(transport).exchangeFrames(3, 1 - rank);
      }
    });
    assertThat(clients).hasSize(5);
    CloseHelper.closeAll(clients);
  }

  private static void openUnauthenticatedConnections(int port, List<SocketChannel> clients) {
    var handshakes =
        List.of(
            ByteBuffer.allocate(0),
            ByteBuffer.allocate(7),
            ByteBuffer.allocate(4000),
            ByteBuffer.allocate(20).putInt(0, 2),
            ByteBuffer.allocate(20).putInt(0, 3));
    for (var handshake : handshakes) {
      try {
        clients.add(
            MockRanks.connectWhenListening(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), port)));
        clients.getLast().write(handshake);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Test
  void foreignDatagramsNeverReachReceiver() {
    TransportTestJob.run(
        2,
        TransportOptions.LOCAL.withMode(TransportMode.UDP),
        local -> {
          var endpoint =
              URI.create(
                  "udp://"
                      + ((AeronTransport) local.transport)
                          .getUdpLink()
                          .getLocalParameters()
                          .endpoint());
          var target = new InetSocketAddress(endpoint.getHost(), endpoint.getPort());
          assertThat(target.getAddress().isLoopbackAddress()).isTrue();
          var random = new SplittableRandom(local.rank);
          try (var sender = DatagramChannel.open()) {
            for (int round = 0; round < 500; round++) {
              byte[] sample =
                  TransportFuzzTarget.DATAGRAMS.get(round % TransportFuzzTarget.DATAGRAMS.size());
              sender.send(ByteBuffer.wrap(TransportFuzzTarget.mutate(sample, random)), target);
              local.exchangeFrames(1, local.getPeers());
            }
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }
}
