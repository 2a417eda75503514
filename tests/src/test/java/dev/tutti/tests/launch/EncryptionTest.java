package dev.tutti.tests.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Job;
import dev.tutti.TuttiException;
import dev.tutti.data.Span;
import dev.tutti.tests.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a job reveals to a capture of its own traffic, on the hosts of {@code tests/cluster}. */
@Tag("integration")
class EncryptionTest {
  private static final String FRAME_MARKER = "a marker in an eager message";
  private static final String CONTROL_MARKER = "a marker in a control message";
  private static final String SECRET_FILE_CONTENTS = "the contents of the secret file";
  private static final String RECORD_PREFIX = "tutti2.";

  @TempDir Path directory;

  @Test
  void captureRevealsNoFrameControlMessageOrBootstrapRecord() throws IOException {
    assertThat(findMarkersInCapture("variables", "on")).isEmpty();
  }

  /** MPICH's launcher sends its store in the clear. */
  @Test
  void controlMessagesStayEncryptedWithoutDataEncryption() throws IOException {
    assertThat(findMarkersInCapture("mpich", "off")).containsExactly(FRAME_MARKER, RECORD_PREFIX);
  }

  private List<String> findMarkersInCapture(String launcher, String encryption) throws IOException {
    Files.writeString(directory.resolve("secret"), SECRET_FILE_CONTENTS);
    String script =
        """
        tcpdump -Z root -i eth0 -U --immediate-mode -w capture 2>tcpdump.log & capture=$!
        until grep -qs listening tcpdump.log; do sleep 0.05; done
        HOSTS="h0 h1" PER_HOST=1 launch %s \
          "$TUTTI" exec --encryption %s --secret-file secret -cp "$CLASSES" '%s'
        kill $capture; wait
        """
            .formatted(launcher, encryption, MarkerProgram.class.getName());
    assertThat(createClusterCommand(script).run().getLinesOfCleanRun())
        .containsExactly("aborted", "aborted");
    String capture = Files.readString(directory.resolve("capture"), ISO_8859_1);
    return Stream.of(FRAME_MARKER, CONTROL_MARKER, SECRET_FILE_CONTENTS, RECORD_PREFIX)
        .filter(capture::contains)
        .toList();
  }

  @Test
  void ranksThatDisagreeAreRejectedByName() {
    String script =
        """
        PER_HOST=1 launch mpich bash -c '((PMI_RANK == 2)) && export TUTTI_ENCRYPTION=off
          exec "$0" exec -cp "$1" "$2"' "$TUTTI" "$CLASSES" '%s'
        """
            .formatted(MarkerProgram.class.getName());
    assertThat(createClusterCommand(script).run().out())
        .contains("different --encryption settings", "rank 0: on", "rank 2: off");
  }

  @Test
  void jobOnOneHostLoadsNoCipher() throws IOException {
    Command.tutti("run", "-n", 2, "-J", "-Xlog:class+load:file=classes-%p.log")
        .addArguments(LaunchPrograms.getArguments("sum"))
        .withDirectory(directory)
        .run()
        .assertSuccess();
    try (var logs = Files.list(directory)) {
      assertThat(logs.toList())
          .hasSize(2)
          .allSatisfy(log ->
              assertThat(Files.readAllLines(log))
                  .anyMatch(line -> line.contains("LoopbackConnector"))
                  .noneMatch(line ->
                      line.contains(" javax.crypto.Cipher ")
                          || line.contains(" javax.crypto.KDF ")));
    }
  }

  private Command createClusterCommand(String script) {
    return ClusterTest.createClusterCommand(directory, script);
  }

  static final class MarkerProgram {
    /** Rank 1 sends both markers to rank 0: one as data, and one as the reason for an abort. */
    static void main() {
      try {
        Job.run(world -> {
          byte[] data =
              world.rank() == 1
                  ? FRAME_MARKER.getBytes(ISO_8859_1)
                  : new byte[FRAME_MARKER.length()];
          world.broadcast(Span.of(data), 1).join();
          world.barrier().join();
          if (world.rank() == 1) {
            throw new IllegalStateException(CONTROL_MARKER);
          }
          world.barrier().join();
        });
      } catch (TuttiException e) {
        // A launcher forwards the output in the clear, so the marker must not be printed.
        IO.println(e.getMessage().contains(CONTROL_MARKER) ? "aborted" : e.getMessage());
      }
    }
  }
}
