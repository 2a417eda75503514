package dev.tutti.launch.detect;

import dev.tutti.launch.Setting;
import dev.tutti.launch.check.LaunchException;
import dev.tutti.launch.rendezvous.ReadTimeout;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.regex.Pattern;

/** Maps a Slurm NodeName, which need not be a host name, to a network address. */
final class SlurmNodes {
  private static final Pattern NODE_ADDRESS = Pattern.compile("\\bNodeAddr=(\\S+)");
  private static final Duration QUERY_TIMEOUT = Duration.ofSeconds(20);

  private SlurmNodes() {}

  /**
   * Queries the controller only if {@code nodeName} does not resolve, since every rank calls it.
   */
  static String resolveHost(String nodeName) {
    try {
      var _ = InetAddress.getByName(nodeName);
      return nodeName;
    } catch (UnknownHostException _) {
      return queryNodeAddress(nodeName);
    }
  }

  private static String queryNodeAddress(String nodeName) {
    try {
      Process scontrol =
          new ProcessBuilder("scontrol", "show", "node", nodeName)
              .redirectErrorStream(true)
              .start();
      try (var _ = ReadTimeout.closeAfter(scontrol::destroyForcibly, QUERY_TIMEOUT);
          var stream = scontrol.getInputStream()) {
        String output = new String(stream.readAllBytes(), StandardCharsets.UTF_8);
        var match = NODE_ADDRESS.matcher(output);
        if (!match.find()) {
          throw new IOException("scontrol printed: " + output.strip());
        }
        return InetAddress.getByName(match.group(1)).getHostAddress();
      }
    } catch (IOException e) {
      throw new LaunchException(
          "Slurm's node name %s does not resolve, nor does its NodeAddr (%s). Set %s to rank 0's HOST:PORT."
              .formatted(nodeName, e.getMessage(), Setting.RENDEZVOUS.spellings()));
    }
  }
}
