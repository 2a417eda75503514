package dev.tutti.algorithms;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.dsl.Algorithm;
import dev.tutti.verify.Scenario;
import dev.tutti.verify.Sweep;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every algorithm, as compiled, on 1 to 33 ranks. */
class CatalogueProofTest {
  static Stream<Algorithm> catalogue() {
    return Catalogue.all().stream();
  }

  @ParameterizedTest
  @MethodSource("catalogue")
  void passesVerificationOnUpTo12Ranks(Algorithm algorithm) {
    assertVerified(algorithm, 1, 12);
  }

  @ParameterizedTest
  @MethodSource("catalogue")
  @Tag("slow")
  void passesVerificationOnMoreRanks(Algorithm algorithm) {
    assertVerified(algorithm, 13, 33);
  }

  private static void assertVerified(Algorithm algorithm, int minRankCount, int maxRankCount) {
    List<Scenario> scenarios =
        IntStream.rangeClosed(minRankCount, maxRankCount)
            .boxed()
            .flatMap(ranks -> Sweep.of(algorithm, ranks).stream())
            .toList();
    assertThat(scenarios).hasSizeGreaterThan(maxRankCount - minRankCount);
    assertThat(scenarios.parallelStream().flatMap(CatalogueProofTest::describeFailures).findFirst())
        .isEmpty();
  }

  private static Stream<String> describeFailures(Scenario scenario) {
    try {
      return scenario.verify().findings().stream().map(finding -> scenario + "\n" + finding);
    } catch (RuntimeException e) {
      throw new AssertionError(scenario + ": " + e, e);
    }
  }
}
