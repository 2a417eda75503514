package dev.tutti.aeron;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.aeron.common.InterfaceInfo;
import dev.tutti.aeron.control.ControlAddress;
import dev.tutti.aeron.control.ControlFrame;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DecodersTest {
  private static List<byte[]> createSamples() throws IOException {
    var host = new HostIdentity(1, 2, 3, 4, List.of(InterfaceInfo.findLoopback()));
    var encoded =
        new BootstrapRecord(
                TransportMode.AUTO, true, "Tutti", 4, host, new ControlAddress(5, new byte[32]))
            .encode();
    var samples = new ArrayList<>(TransportFuzzTarget.DATAGRAMS);
    samples.add(Base64.getUrlDecoder().decode(encoded.substring(encoded.indexOf('.') + 1)));
    samples.add(ControlFrame.createRankLost(1, "gone").encode().array());
    return samples;
  }

  @Test
  void acceptsOnlyDatagramsWithJobKey() {
    for (byte[] datagram : TransportFuzzTarget.DATAGRAMS) {
      assertThat(TransportFuzzTarget.isValidDatagram(datagram)).isTrue();
      for (int keyByte = 12; keyByte < 20; keyByte++) {
        byte[] foreign = datagram.clone();
        foreign[keyByte]++;
        assertThat(TransportFuzzTarget.isValidDatagram(foreign)).isFalse();
      }
    }
  }

  @Test
  void corruptInputIsDecodedSafelyOrRejected() throws IOException {
    var random = new SplittableRandom(1);
    for (byte[] sample : createSamples()) {
      for (int i = 0; i < 1500; i++) {
        TransportFuzzTarget.fuzzerTestOneInput(TransportFuzzTarget.mutate(sample, random));
      }
    }
  }

  @Test
  @Tag("soak")
  void fuzzingFindsNoFailure(@TempDir Path corpus) throws Exception {
    var samples = createSamples();
    for (int i = 0; i < samples.size(); i++) {
      Files.write(corpus.resolve("sample" + i), samples.get(i));
    }
    var command =
        TransportTestProgram.createJavaCommand(
            "com.code_intelligence.jazzer.Jazzer",
            "--target_class=" + TransportFuzzTarget.class.getName(),
            "--instrumentation_excludes=dev.tutti.shaded.**",
            "--instrumentation_includes=dev.tutti.**",
            "-max_total_time=45",
            ".");
    var jazzer =
        new ProcessBuilder(command).directory(corpus.toFile()).redirectErrorStream(true).start();
    var output = String.join("\n", jazzer.inputReader().lines().toList());
    assertThat(jazzer.waitFor()).as(output).isZero();
    assertThat(output).containsPattern("Done \\d{4,} runs");
  }
}
