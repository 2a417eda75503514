package dev.tutti.cli.measure;

import dev.tutti.dsl.Collective;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The option that names the collectives to measure. */
public class CollectiveOption {
  @Option(
      names = {"-c", "--collectives"},
      split = ",",
      paramLabel = "COLLECTIVE",
      description = "Collectives, named as in a SPEC.")
  private List<String> names = new ArrayList<>();

  /** Returns the named collectives without repetition, or {@code defaults} if none is named. */
  public List<Collective> getCollectives(List<Collective> defaults) {
    List<Collective> collectives = streamNames().map(Collective::named).distinct().toList();
    for (Collective collective : collectives) {
      if (!collective.dense()) {
        throw new IllegalArgumentException(
            "only dense collectives can be measured, not " + collective);
      }
    }
    return collectives.isEmpty() ? defaults : collectives;
  }

  Stream<String> streamNames() {
    return names.stream();
  }
}
