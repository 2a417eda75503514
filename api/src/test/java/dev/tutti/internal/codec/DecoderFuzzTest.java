package dev.tutti.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Codec;
import dev.tutti.launch.check.JvmFlags;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DecoderFuzzTest {
  @TempDir Path directory;

  /** Large enough that Chronicle would log the growth of its buffer. */
  static final class LargeRoundTrip {
    public static void main(String[] args) {
      byte[] bytes = SerializerFixture.encode(new double[1 << 20], Codec.DOUBLES);
      System.out.print(SerializerFixture.decode(bytes, Codec.DOUBLES).length);
    }
  }

  private static byte[] encodeSample() {
    byte[] framed =
        SerializerFixture.encode(DecoderFuzzTarget.createSample(), DecoderFuzzTarget.TREE_CODEC);
    return Arrays.copyOfRange(framed, Long.BYTES, framed.length);
  }

  private String runJava(String... arguments) throws Exception {
    var command = new ArrayList<>(List.of(ProcessHandle.current().info().command().orElseThrow()));
    command.addAll(JvmFlags.ACCESS);
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(arguments));
    var process =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true).start();
    var output = String.join("\n", process.inputReader().lines().toList());
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  @Test
  void chronicleLogsNothing() throws Exception {
    assertThat(runJava(LargeRoundTrip.class.getName())).isEqualTo("1048576");
  }

  @Test
  void corruptInputIsDecodedSafelyOrRejected() {
    var random = new SplittableRandom(1);
    byte[] sample = encodeSample();
    for (int round = 0; round < 1500; round++) {
      byte[] corrupt =
          Arrays.copyOf(
              sample, round % 4 == 0 ? random.nextInt(1, 2 * sample.length) : sample.length);
      for (int mutationCount = random.nextInt(4); mutationCount > 0; mutationCount--) {
        corrupt[random.nextInt(corrupt.length)] =
            (byte) (random.nextBoolean() ? random.nextInt(3) : random.nextInt());
      }
      DecoderFuzzTarget.fuzzerTestOneInput(corrupt);
    }
  }

  @Test
  @Tag("soak")
  void jazzerFindsNoFailure() throws Exception {
    Files.write(directory.resolve("sample"), encodeSample());
    String output =
        runJava(
            "com.code_intelligence.jazzer.Jazzer",
            "--target_class=" + DecoderFuzzTarget.class.getName(),
            "--instrumentation_excludes=dev.tutti.shaded.**",
            "--instrumentation_includes=dev.tutti.**:net.openhft.chronicle.bytes.internal.BytesInternal",
            "-max_total_time=40",
            ".");
    assertThat(output).containsPattern("Done \\d{4,} runs");
  }
}
