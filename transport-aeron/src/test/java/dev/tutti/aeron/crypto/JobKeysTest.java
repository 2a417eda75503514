package dev.tutti.aeron.crypto;

import static dev.tutti.aeron.crypto.KeyPurpose.DATAGRAM;
import static dev.tutti.aeron.crypto.KeyPurpose.STREAM;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Cipher;
import org.junit.jupiter.api.Test;

class JobKeysTest {
  private static final byte[] PLAINTEXT = "the gradient of layer 7".getBytes(US_ASCII);

  private final byte[] secret = JobKeys.generateRandomBytes(JobKeys.SECRET_BYTES);
  private final byte[] salt = JobKeys.generateRandomBytes(JobKeys.SALT_BYTES);

  private JobKeys createKeys(int rank) {
    return new JobKeys(rank, secret, true);
  }

  private static byte[] sealRecord(Sealer sealer) {
    byte[] record = new byte[PLAINTEXT.length + Sealer.TAG_BYTES];
    assertThat(sealer.seal(PLAINTEXT, 0, PLAINTEXT.length, record, 0)).isEqualTo(record.length);
    return record;
  }

  private static boolean isAccepted(Opener opener, long counter, byte[] record) {
    byte[] output = new byte[PLAINTEXT.length];
    int length = opener.open(counter, record, 0, record.length, output, 0);
    assertThat(Arrays.equals(output, PLAINTEXT)).isEqualTo(length != Opener.REJECTED);
    return length != Opener.REJECTED;
  }

  @Test
  void hkdfMatchesRfc5869TestCase1() {
    var hex = HexFormat.of();
    byte[] output =
        Hkdf.derive(
            hex.parseHex("0b".repeat(22)),
            hex.parseHex("000102030405060708090a0b0c"),
            hex.parseHex("f0f1f2f3f4f5f6f7f8f9"),
            16);
    assertThat(hex.formatHex(output)).isEqualTo("3cb25f25faacd57a90434f64d0362f2a");
  }

  @Test
  void recordsOpenInAnyOrderUnderTheirOwnCounter() {
    var sealer = createKeys(1).createSealer(2, DATAGRAM);
    var opener = createKeys(2).createOpener(1, DATAGRAM);
    byte[] first = sealRecord(sealer);
    byte[] second = sealRecord(sealer);
    assertThat(second).isNotEqualTo(first);
    assertThat(isAccepted(opener, 1, first)).isFalse();
    assertThat(isAccepted(opener, 1L << 40, first)).isFalse();
    assertThat(isAccepted(opener, 1, second)).isTrue();
    assertThat(isAccepted(opener, 0, first)).isTrue();
  }

  @Test
  void alteredOrTruncatedRecordIsRejected() {
    byte[] record = sealRecord(createKeys(1).createSealer(2, DATAGRAM));
    var opener = createKeys(2).createOpener(1, DATAGRAM);
    for (int index = 0; index < record.length; index++) {
      byte[] altered = record.clone();
      altered[index] ^= 1;
      assertThat(isAccepted(opener, 0, altered)).isFalse();
      assertThat(isAccepted(opener, 0, Arrays.copyOf(record, index))).isFalse();
    }
  }

  @Test
  void keyDependsOnJobDirectionPeerPurposeAndSalt() {
    byte[] record = sealRecord(createKeys(1).createSealer(2, STREAM, salt));
    assertThat(isAccepted(createKeys(2).createOpener(1, STREAM, salt), 0, record)).isTrue();
    var otherJob = new JobKeys(2, JobKeys.generateRandomBytes(JobKeys.SECRET_BYTES), true);
    assertThat(
            List.of(
                otherJob.createOpener(1, STREAM, salt),
                createKeys(1).createOpener(2, STREAM, salt),
                createKeys(3).createOpener(1, STREAM, salt),
                createKeys(2).createOpener(3, STREAM, salt),
                createKeys(2).createOpener(1, DATAGRAM, salt),
                createKeys(2).createOpener(1, STREAM)))
        .noneMatch(opener -> isAccepted(opener, 0, record));
    assertThat(createKeys(1).deriveJobId())
        .isEqualTo(createKeys(2).deriveJobId())
        .isNotEqualTo(otherJob.deriveJobId());
  }

  @Test
  void sealerThatWouldRepeatNoncesIsRejected() {
    var keys = createKeys(1);
    var _ = keys.createSealer(2, DATAGRAM);
    assertThatIllegalStateException().isThrownBy(() -> keys.createSealer(2, DATAGRAM));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> keys.createSealer(2, STREAM, new byte[8]));
  }

  @Test
  void directBuffersAndArraysInteroperateAcrossKeyRotation() throws Exception {
    var opener = new Opener(secret);
    var cipher = new RecordCipher(secret);
    long firstOfEpoch = 1L << RecordCipher.EPOCH_SHIFT;
    for (long counter : List.of(firstOfEpoch, firstOfEpoch - 1, firstOfEpoch + 1)) {
      byte[] record = cipher.initialize(Cipher.ENCRYPT_MODE, counter).doFinal(PLAINTEXT);
      var output = ByteBuffer.allocateDirect(PLAINTEXT.length);
      assertThat(opener.open(counter, ByteBuffer.wrap(record), output)).isEqualTo(PLAINTEXT.length);
      assertThat(output.flip()).isEqualTo(ByteBuffer.wrap(PLAINTEXT));
    }
    var sealed = ByteBuffer.allocate(PLAINTEXT.length + Sealer.TAG_BYTES);
    new Sealer(secret)
        .seal(ByteBuffer.allocateDirect(PLAINTEXT.length).put(PLAINTEXT).flip(), sealed);
    assertThat(isAccepted(opener, 0, sealed.array())).isTrue();
  }
}
