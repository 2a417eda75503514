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
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** TCP streams on a bad network, between the hosts of {@code tests/cluster}. */
@Tag("integration")
class StreamFaultsTest {
  private static final String MARKER = "a marker in a large payload; ";

  /** Rank 0's port and the rendezvous are left alone, since only later connections match. */
  private static final String NEW_CONNECTIONS = "tcp flags == syn";

  @TempDir Path directory;

  /** The jobs mostly wait, so they run at the same time. */
  @Test
  void blockedStreamsAreANetworkErrorThatNamesBothHosts() throws IOException {
    try (var jumbo = createJob(9000, "", "", filter("meta length > 1500 drop"), "").start();
        var firewall = createJob(1500, "", "", filter(NEW_CONNECTIONS + " drop"), "").start();
        var udpOnly =
            createJob(1500, "--transport udp", "", filter(NEW_CONNECTIONS + " drop"), "").start()) {
      assertNetworkError(jumbo.awaitExit(), "dropped TCP packets", "MTU");
      assertNetworkError(firewall.awaitExit(), "No TCP connection has opened", "--transport udp");
      assertThat(udpOnly.awaitExit().getLinesOfCleanRun()).containsExactly("correct", "correct");
    }
  }

  @Test
  void resetStreamIsANetworkErrorThatNamesBothHosts() throws IOException {
    String reset = filter("meta length > 1400 reject with tcp reset");
    assertNetworkError(createJob(1500, "", "", reset, "").run(), "broke", "reset by peer");
  }

  @Test
  void payloadsAreVisibleOnTheWireOnlyWithoutEncryption() throws IOException {
    assertThat(captureTraffic("on").contains(MARKER)).isFalse();
    assertThat(captureTraffic("off").contains(MARKER)).isTrue();
  }

  private String captureTraffic(String encryption) throws IOException {
    Path capture = directory.resolve(encryption + ".pcap");
    String start =
        """
        tcpdump -Z root -i eth0 -B 16384 -U --immediate-mode -w %s 2>tcpdump.log & capture=$!
        until grep -qs listening tcpdump.log; do sleep 0.05; done\
        """
            .formatted(capture);
    var job = createJob(1500, "--encryption " + encryption, start, "", "kill $capture; wait");
    assertThat(job.run().getLinesOfCleanRun()).containsExactly("correct", "correct");
    assertThat(Files.size(capture)).isGreaterThan(StreamProgram.PAYLOAD.length / 2);
    return Files.readString(capture, ISO_8859_1);
  }

  private static void assertNetworkError(Command.CommandResult result, String... details) {
    assertThat(result.getErrorOfFailedRun())
        .contains("rank 0 on h0 (10.77.0.10:", "rank 1 on h1 (10.77.0.11:")
        .contains(details)
        .doesNotContainIgnoringCase("deadlock");
    assertThat(result.out()).contains("NETWORK");
  }

  private static String filter(String rule) {
    return ("on h1 nft -f - <<<'table inet faults { chain rules {"
            + " type filter hook input priority 0; meta l4proto tcp %s; }; }'")
        .formatted(rule);
  }

  /**
   * {@code faultScript} runs once both ranks have started, and before they send any payload. The
   * JVMs of concurrent jobs may have the same process id, so they write no performance data file.
   */
  private Command createJob(
      int mtu, String options, String beforeScript, String faultScript, String afterScript)
      throws IOException {
    String script =
        """
        %s
        HOSTS="h0 h1" PER_HOST=1 launch variables \
          "$TUTTI" exec %s -J -XX:-UsePerfData -J -Duser.home="$PWD" -cp "$CLASSES" '%s' & job=$!
        until [[ -e started0 && -e started1 ]]; do sleep 0.05; done
        %s
        touch resume
        wait $job
        %s
        """
            .formatted(
                beforeScript, options, StreamProgram.class.getName(), faultScript, afterScript);
    return Command.of(Command.REPOSITORY_ROOT.resolve("tests/cluster/hosts"), "bash", "-ec", script)
        .withDirectory(Files.createTempDirectory(directory, "job"))
        .withVariable("MTU", mtu)
        .withVariable("TUTTI", Command.TUTTI)
        .withVariable("CLASSES", LaunchPrograms.CLASSES)
        .withTimeout(Duration.ofSeconds(90));
  }

  static final class StreamProgram {
    static final byte[] PAYLOAD = MARKER.repeat(20_000).getBytes(ISO_8859_1);

    static void main(String[] args) {
      Job.run(world -> {
        world.barrier().join();
        Files.createFile(Path.of("started" + world.rank()));
        while (!Files.exists(Path.of("resume"))) {
          Thread.sleep(10);
        }
        byte[] data = world.rank() == 0 ? PAYLOAD.clone() : new byte[PAYLOAD.length];
        try {
          world.broadcast(Span.of(data), 0).join();
        } catch (CompletionException e) {
          IO.println(((TuttiException) e.getCause()).getKind());
          throw e;
        }
        IO.println(Arrays.equals(data, PAYLOAD) ? "correct" : "incorrect");
      });
    }
  }
}
