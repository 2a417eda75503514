package dev.tutti.tests.launch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Job;
import dev.tutti.TuttiException;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Command;
import dev.tutti.tests.Command.CommandResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A network that drops datagrams while TCP works, between the hosts of {@code tests/cluster}. */
@Tag("integration")
class NetworkFaultsTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "9000, input, meta length > 1500, 1000",
    "1500, input, '', 1",
    "1500, output, '', 100000"
  })
  void droppedDatagramsAreANetworkErrorThatNamesBothHosts(
      int mtu, String hook, String condition, int elementCount) {
    String error =
        runJob(mtu, elementCount, dropDatagrams(hook, condition) + "; touch resume")
            .getErrorOfFailedRun();
    assertThat(error)
        .contains("dropped UDP datagrams", "rank 0 on h0 (10.77.0.10:", "rank 1 on h1 (10.77.0.11:")
        .doesNotContainIgnoringCase("deadlock");
    assertThat(error.contains("MTU")).isEqualTo(mtu > 1500);
  }

  /** The start-up tables of a large job take the same connections as this error. */
  @Test
  void controlMessageArrivesAlthoughJumboFramesAreDropped() {
    String script = dropPackets(1500) + createLaunchCommand(LongErrorProgram.class, "");
    assertThat(runScript(9000, script).out()).isEqualTo("rank 1: RANK_FAILED\n");
  }

  /** The error lists the addresses of h0, and so exceeds 600 bytes. */
  @Test
  void rendezvousReplyArrivesAlthoughLargePacketsAreDropped() {
    String script =
        "for i in {1..16}; do ip address add 10.78.$i.1/24 dev eth0;"
            + " ip address add fd00:$i::1/64 dev eth0 nodad; done\n"
            + dropPackets(600)
            + createLaunchCommand(LongErrorProgram.class, "");
    assertThat(runScript(9000, script).getErrorOfFailedRun().lines())
        .filteredOn(line -> line.contains("The hosts share no subnet"))
        .hasSize(2);
  }

  @Test
  void aPausedRankIsNotANetworkFault() {
    String pause = "kill -STOP $(<pid1); touch resume; sleep 14; kill -CONT $(<pid1)";
    assertThat(runJob(1500, 100_000, pause).getLinesOfCleanRun()).containsExactly("2", "2");
  }

  @Test
  void jobToleratesAShortOutage() {
    String outage = dropDatagrams("input", "") + "; touch resume; sleep 4; on h1 nft flush ruleset";
    assertThat(runJob(1500, 100_000, outage).getLinesOfCleanRun()).containsExactly("2", "2");
  }

  @Test
  void idleRanksSendNoDatagramsAndReceiveNoNetworkError() {
    String idle =
        """
        sleep 2
        nft -f - <<<'table inet counts { chain inputs {
          type filter hook input priority 0; meta l4proto udp counter; }; }'
        sleep 12; nft list ruleset >rules; touch resume\
        """;
    assertThat(runJob(1500, 1, idle).getLinesOfCleanRun()).containsExactly("2", "2");
    assertThat(directory.resolve("rules")).content().contains("counter packets 0 ");
  }

  /** Without segmentation offload, the rule sees packets of the size that they have on a wire. */
  private static String dropPackets(int maxPacketBytes) {
    return """
    ip link set eth0 gso_max_segs 1
    on h1 nft -f - <<<'table inet faults { chain drops {
      type filter hook input priority 0; meta length > %d drop; }; }'
    """
        .formatted(maxPacketBytes);
  }

  private static String createLaunchCommand(Class<?> program, Object argument) {
    return """
    HOSTS="h0 h1" PER_HOST=1 launch variables \
      "$TUTTI" exec -J -Duser.home="$PWD" -cp "$CLASSES" '%s' %s\
    """
        .formatted(program.getName(), argument);
  }

  private static String dropDatagrams(String hook, String condition) {
    return ("on h1 nft -f - <<<'table inet faults { chain drops {"
            + " type filter hook %s priority 0; meta l4proto udp %s drop; }; }'")
        .formatted(hook, condition);
  }

  /** Runs {@code faultScript} once both ranks have started. It creates the file {@code resume}. */
  private CommandResult runJob(int mtu, int elementCount, String faultScript) {
    String script =
        """
        %s &
        until [[ -s pid0 && -s pid1 ]]; do sleep 0.1; done
        %s
        wait $!
        """
            .formatted(createLaunchCommand(NetworkFaultProgram.class, elementCount), faultScript);
    return runScript(mtu, script);
  }

  private CommandResult runScript(int mtu, String script) {
    return Command.of(Command.REPOSITORY_ROOT.resolve("tests/cluster/hosts"), "bash", "-ec", script)
        .withDirectory(directory)
        .withVariable("MTU", mtu)
        .withVariable("TUTTI", Command.TUTTI)
        .withVariable("CLASSES", LaunchPrograms.CLASSES)
        .withTimeout(Duration.ofSeconds(60))
        .run();
  }

  static final class NetworkFaultProgram {
    static void main(String[] args) {
      Job.run(world -> {
        world.barrier().join();
        Files.writeString(Path.of("pid" + world.rank()), ProcessHandle.current().pid() + "\n");
        while (!Files.exists(Path.of("resume"))) {
          Thread.sleep(10);
        }
        int[] data = new int[Integer.parseInt(args[0])];
        data[data.length - 1] = 1;
        world.allReduce(Span.of(data), Op.SUM).join();
        IO.println(data[data.length - 1]);
      });
    }
  }

  static final class LongErrorProgram {
    static void main() {
      Job.run(world -> {
        if (world.rank() == 0) {
          throw new IllegalStateException("x".repeat(4000));
        }
        try {
          world.barrier().join();
        } catch (CompletionException e) {
          IO.println("rank 1: " + ((TuttiException) e.getCause()).getKind());
        }
      });
    }
  }
}
