package dev.tutti.aeron.tcp;

import static dev.tutti.aeron.tcp.RecordWriter.OVERHEAD_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The test relays a stream from rank 0 to rank 1 on loopback, and changes it on the way. */
class StreamTamperingTest {
  private static final int MESSAGE_BYTES = 100;
  private static final int RECORD_BYTES = MESSAGE_BYTES + OVERHEAD_BYTES;

  private final byte[] sent = new byte[3 * MESSAGE_BYTES];
  private final byte[] received = new byte[sent.length];
  private LoopbackLinks links;
  private InetSocketAddress destination;
  private Socket fromSource;
  private Socket toDestination;
  private byte[] hello;
  private int readBytes;

  @AfterEach
  void closeSockets() throws IOException {
    fromSource.close();
    toDestination.close();
    links.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void relaySeesThePayloadOnlyWithoutEncryption(boolean encrypted) throws IOException {
    byte[] wire = captureThreeMessages(encrypted);
    toDestination.getOutputStream().write(wire);
    links.maintainUntil(() -> readMore() == sent.length);
    assertThat(received).isEqualTo(sent);
    int offset = encrypted ? Integer.BYTES : 0;
    assertThat(Arrays.equals(wire, offset, offset + 16, sent, 0, 16)).isEqualTo(!encrypted);
  }

  /** The offsets are in the second record's length, ciphertext and tag. */
  @ParameterizedTest
  @ValueSource(ints = {0, 3, 4, 50, RECORD_BYTES - 1})
  void alteredRecordNeverReachesTheTarget(int offset) throws IOException {
    byte[] wire = captureThreeMessages(true);
    wire[RECORD_BYTES + offset] ^= 4;
    toDestination.getOutputStream().write(wire);
    assertRejectsAllButTheFirstMessage("altered, replayed or forged");
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "2, 1"})
  void replayedOrReorderedRecordNeverReachesTheTarget(int second, int third) throws IOException {
    byte[] wire = captureThreeMessages(true);
    for (int record : new int[] {0, second, third}) {
      toDestination.getOutputStream().write(wire, record * RECORD_BYTES, RECORD_BYTES);
    }
    assertRejectsAllButTheFirstMessage("altered, replayed or forged");
  }

  @Test
  void truncatedRecordIsAFault() throws IOException {
    byte[] wire = captureThreeMessages(true);
    toDestination.getOutputStream().write(wire, 0, RECORD_BYTES + 50);
    toDestination.shutdownOutput();
    assertRejectsAllButTheFirstMessage("closed");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void replayedConnectionIsRejected(boolean encrypted) throws IOException {
    byte[] wire = captureThreeMessages(encrypted);
    toDestination.getOutputStream().write(wire);
    toDestination.shutdownOutput();
    links.maintainUntil(() -> readMore() == sent.length);
    awaitClose(toDestination);
    try (var replay = new Socket(destination.getAddress(), destination.getPort())) {
      replay.getOutputStream().write(hello);
      awaitClose(replay);
    }
    assertThat(links.get(1).getFaultsByPeer()).isEmpty();
  }

  @Test
  void resetIsAFaultAtBothEnds() throws IOException {
    var _ = captureThreeMessages(false);
    for (Socket socket : new Socket[] {fromSource, toDestination}) {
      socket.setSoLinger(true, 0);
      socket.close();
    }
    links.maintainUntil(() ->
        !links.get(0).getFaultsByPeer().isEmpty() && !links.get(1).getFaultsByPeer().isEmpty());
    assertThat(links.get(0).getFaultsByPeer().get(1)).contains("reset");
    assertThat(links.get(1).getFaultsByPeer().get(0)).contains("reset");
  }

  private void assertRejectsAllButTheFirstMessage(String expectedFault) {
    links.maintainUntil(() -> readMore() >= 0 && !links.get(1).getFaultsByPeer().isEmpty());
    assertThat(links.get(1).getFaultsByPeer().get(0)).contains(expectedFault);
    assertThat(readMore()).isLessThanOrEqualTo(MESSAGE_BYTES);
    for (int i = 0; i < received.length; i++) {
      assertThat(received[i]).isIn((byte) 0, i < MESSAGE_BYTES ? sent[i] : 0);
    }
  }

  /** Returns the total number of bytes that rank 1 has read. */
  private int readMore() {
    if (readBytes < received.length) {
      readBytes += links.get(1).read(0, MemorySegment.ofArray(received).asSlice(readBytes));
    }
    return readBytes;
  }

  /** Relays the handshake, and returns the bytes that rank 0 sends after it. */
  private byte[] captureThreeMessages(boolean encrypted) throws IOException {
    new SplittableRandom(1).nextBytes(sent);
    links = new LoopbackLinks(2, 1, encrypted);
    try (var relay = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      destination = links.addresses.set(1, (InetSocketAddress) relay.getLocalSocketAddress());
      assertThat(links.get(0).beginWriting(1)).isFalse();
      links.get(0).maintain(_ -> {});
      fromSource = relay.accept();
    }
    toDestination = new Socket(destination.getAddress(), destination.getPort());
    hello = readFully(fromSource, StreamHello.BYTES);
    toDestination.getOutputStream().write(hello);
    fromSource.getOutputStream().write(readFully(toDestination, StreamHello.TOKEN_BYTES));
    links.maintainUntil(() -> links.get(0).beginWriting(1));
    var wire = new ByteArrayOutputStream();
    for (int offset = 0; offset < sent.length; offset += MESSAGE_BYTES) {
      var message = MemorySegment.ofArray(sent).asSlice(offset, MESSAGE_BYTES);
      assertThat(links.get(0).write(1, message, false)).isEqualTo(MESSAGE_BYTES);
      wire.write(readFully(fromSource, encrypted ? RECORD_BYTES : MESSAGE_BYTES));
    }
    return wire.toByteArray();
  }

  private byte[] readFully(Socket socket, int byteCount) throws IOException {
    var input = socket.getInputStream();
    links.maintainUntil(() -> {
      try {
        return input.available() >= byteCount;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    });
    return input.readNBytes(byteCount);
  }

  /** Asserts that rank 1 closes the connection without sending anything more. */
  private void awaitClose(Socket socket) throws IOException {
    socket.setSoTimeout(1);
    links.maintainUntil(() -> {
      try {
        assertThat(socket.getInputStream().read()).isEqualTo(-1);
        return true;
      } catch (SocketTimeoutException _) {
        return false;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    });
  }
}
