package dev.tutti.show;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tutti.algorithms.Catalogue;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.show.predict.ScenarioRenderer;
import dev.tutti.show.render.OutputFormat;
import dev.tutti.simulate.LogGP;
import dev.tutti.verify.Scenario;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** The algorithms that the tests draw, and the lookup of external programs. */
final class PictureFixtures {
  static final String METACHARACTER_NAME =
      "</script></title><b id=\"x\">&amp; \\N \\\" {{data}} $1 ']]> é";

  /** A correct broadcast whose name contains metacharacters of every output format. */
  static final Algorithm METACHARACTER_ALGORITHM =
      Algorithm.of(
          Collective.BCAST,
          METACHARACTER_NAME,
          me -> {
            if (me.isRoot()) {
              me.multicast(me.output(), me.others());
            } else {
              me.root().receive(me.output());
            }
          });

  /** Every rank waits for its predecessor before it signals its successor. */
  static final Algorithm DEADLOCKED =
      Algorithm.of(
          Collective.BARRIER,
          "deadlocked",
          me -> {
            me.previous().awaitSignal();
            me.fence();
            me.next().signal();
          });

  /** Every rank has five receives without a send. */
  static final Algorithm UNMATCHED =
      Algorithm.of(
          Collective.ALLGATHER,
          "unmatched",
          me -> {
            me.copy(me.input(), me.outputBlocks().at(0));
            for (int k = 1; k <= 5; k++) {
              me.next().receive(me.outputBlocks().at(k));
            }
          });

  /** A ring that ends one round early, so that each rank never writes one block. */
  static final Algorithm SHORT_RING =
      Algorithm.of(
          Collective.ALLGATHER,
          "short_ring",
          me -> {
            me.copy(me.input(), me.outputBlocks().at(0));
            for (int k = 0; k < me.size() - 2; k++) {
              me.next().send(me.outputBlocks().at(-k));
              me.previous().receive(me.outputBlocks().at(-k - 1));
            }
          });

  private PictureFixtures() {}

  static Picture render(int rankCount, long bytes, String... specs) {
    return render(
        rankCount, bytes, Stream.of(specs).map(Catalogue::parse).toArray(Algorithm[]::new));
  }

  static Picture render(int rankCount, long bytes, Algorithm... algorithms) {
    var scenarios = Stream.of(algorithms).map(each -> Scenario.of(each, rankCount, bytes)).toList();
    return ScenarioRenderer.render(scenarios, LogGP.SHARED_MEMORY, OutputFormat.HTML);
  }

  /** Skips the test if the program is not installed, except in CI, where it fails. */
  static File findExecutable(String name) {
    Optional<Path> found =
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .map(directory -> Path.of(directory, name))
            .filter(Files::isExecutable)
            .findFirst();
    assumeTrue(found.isPresent() || System.getenv("CI") != null, name + " is not installed");
    return found.orElseThrow(() -> new AssertionError(name + " is not installed")).toFile();
  }
}
