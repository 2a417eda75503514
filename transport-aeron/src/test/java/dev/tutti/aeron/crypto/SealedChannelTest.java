package dev.tutti.aeron.crypto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SealedChannelTest {
  private final Random random = new Random(1);
  private final byte[] secret = new byte[JobKeys.SECRET_BYTES];

  /** A non-blocking channel that moves a random number of bytes, often none. */
  private final class PartialChannel implements ByteChannel {
    final ByteBuffer contents;

    PartialChannel(ByteBuffer contents) {
      this.contents = contents;
    }

    @Override
    public int read(ByteBuffer destination) {
      return contents.hasRemaining() ? transferSome(contents, destination) : -1;
    }

    @Override
    public int write(ByteBuffer source) {
      return transferSome(source, contents);
    }

    private int transferSome(ByteBuffer source, ByteBuffer destination) {
      int limit = random.nextBoolean() ? 0 : random.nextInt(1 << random.nextInt(16));
      byte[] bytes =
          new byte[Math.min(limit, Math.min(source.remaining(), destination.remaining()))];
      source.get(bytes);
      destination.put(bytes);
      return bytes.length;
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public void close() {}
  }

  private SealedChannel createChannel(ByteBuffer wire) {
    return new SealedChannel(new PartialChannel(wire), new Sealer(secret), new Opener(secret));
  }

  private byte[] sealBytes(byte[] plaintext) throws IOException {
    byte[] wire = new byte[2 * plaintext.length + 100];
    var output = ByteBuffer.wrap(wire);
    var channel = createChannel(output);
    for (var source = ByteBuffer.wrap(plaintext);
        source.hasRemaining() || channel.hasPendingOutput(); ) {
      channel.write(source);
    }
    return Arrays.copyOf(wire, output.position());
  }

  private byte[] openBytes(byte[] wire) throws IOException {
    var channel = createChannel(ByteBuffer.wrap(wire));
    byte[] plaintext = new byte[wire.length];
    int length = 0;
    for (int count;
        (count =
                channel.read(
                    ByteBuffer.wrap(plaintext, length, Math.min(999, wire.length - length))))
            >= 0; ) {
      length += count;
    }
    return Arrays.copyOf(plaintext, length);
  }

  @Test
  void bytesArriveThroughPartialReadsAndWrites() throws IOException {
    for (int length : new int[] {1, 16_383, 16_384, 16_385, 100_001}) {
      byte[] plaintext = new byte[length];
      random.nextBytes(plaintext);
      assertThat(openBytes(sealBytes(plaintext))).isEqualTo(plaintext);
    }
  }

  @Test
  void alteredOrReplayedBytesAreRejected() throws IOException {
    byte[] wire = sealBytes(new byte[20]);
    for (int index = 0; index < wire.length; index++) {
      byte[] altered = wire.clone();
      altered[index] ^= 1;
      assertThatThrownBy(() -> openBytes(altered)).isInstanceOf(ProtocolException.class);
    }
    byte[] replayed = ByteBuffer.allocate(2 * wire.length).put(wire).put(wire).array();
    assertThatThrownBy(() -> openBytes(replayed)).isInstanceOf(ProtocolException.class);
  }

  @Test
  void onlyTheOwnersOfTwoKeysAgreeOnASecret() {
    var first = EphemeralKey.generate();
    var second = EphemeralKey.generate();
    byte[] salt = {1};
    assertThat(first.agree(second.getPublicKey(), salt))
        .isEqualTo(second.agree(first.getPublicKey(), salt))
        .isNotEqualTo(second.agree(first.getPublicKey(), new byte[] {2}))
        .isNotEqualTo(EphemeralKey.generate().agree(first.getPublicKey(), salt));
    byte[] smallOrderPoint = new byte[EphemeralKey.PUBLIC_KEY_BYTES];
    assertThatIllegalArgumentException().isThrownBy(() -> first.agree(smallOrderPoint, salt));
  }
}
