package dev.tutti.bench.jmh;

import dev.tutti.cli.launcher.RankJvm;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.Main;

/** JMH's command line, with the JVM flags of a rank in its forks. */
final class JmhMain {
  private JmhMain() {}

  static void main(String[] args) throws IOException {
    var flags =
        Stream.of("-jvmArgsPrepend", String.join(" ", RankJvm.getStandaloneFlags(List.of(args))));
    Main.main(Stream.concat(flags, Stream.of(args)).toArray(String[]::new));
  }
}
