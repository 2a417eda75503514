package dev.tutti.show.predict;

import dev.tutti.compile.CompilationResult;
import dev.tutti.dsl.Collective;
import dev.tutti.schedule.Schedule;
import dev.tutti.show.Picture;
import dev.tutti.show.access.PictureAccess;
import dev.tutti.show.model.Drawing;
import dev.tutti.show.model.Drawing.CurvePoint;
import dev.tutti.show.model.DrawingBuilder;
import dev.tutti.show.model.TextFormat;
import dev.tutti.show.render.OutputFormat;
import dev.tutti.simulate.LogGP;
import dev.tutti.simulate.Simulator;
import dev.tutti.verify.Scenario;
import dev.tutti.verify.access.VerifierAccess;
import dev.tutti.verify.model.ScheduleGraph;
import dev.tutti.verify.model.Specification;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Draws scenarios without running a job: compiles, verifies and simulates each. */
public final class ScenarioRenderer {
  private static final int MAX_RANKS = 1024;
  private static final List<Long> CURVE_BYTES =
      List.of(8L, 128L, 2L << 10, 32L << 10, 512L << 10, 8L << 20);

  private final LogGP machine;
  private final @Nullable OutputFormat format;
  private long stepCount;

  private ScenarioRenderer(LogGP machine, @Nullable OutputFormat format) {
    this.machine = machine;
    this.format = format;
  }

  /**
   * Returns a picture with one drawing per scenario.
   *
   * @param format the intended output, which sets the step limit and whether curves are computed;
   *     null for a terminal
   */
  public static Picture render(
      List<Scenario> scenarios, LogGP machine, @Nullable OutputFormat format) {
    var renderer = new ScenarioRenderer(machine, format);
    List<List<CompilationResult>> compiled = scenarios.stream().map(renderer::compile).toList();
    List<Drawing> drawings = new ArrayList<>();
    for (int i = 0; i < scenarios.size(); i++) {
      drawings.add(renderer.draw(scenarios.get(i), compiled.get(i)));
    }
    return PictureAccess.createPicture(drawings);
  }

  private List<CompilationResult> compile(Scenario scenario) {
    if (scenario.ranks() > MAX_RANKS) {
      throw new IllegalArgumentException(
          "too large to draw: "
              + TextFormat.formatCount(scenario.ranks(), "rank")
              + ", and the limit is "
              + TextFormat.formatCount(MAX_RANKS, "rank")
              + ". Run `tutti simulate` for the totals");
    }
    List<CompilationResult> ranks = new ArrayList<>();
    int minStepCount = Integer.MAX_VALUE;
    for (int rank = 0; rank < scenario.ranks(); rank++) {
      ranks.add(VerifierAccess.compileRank(scenario, rank));
      int size = ranks.getLast().schedule().size();
      stepCount += size;
      minStepCount = Math.min(minStepCount, size);
      // Extrapolate from the first ranks, to reject an oversized picture before compiling all.
      long estimatedRemainingSteps =
          rank < 3 ? 0 : (long) minStepCount * (scenario.ranks() - 1 - rank);
      (format == null ? OutputFormat.JSON : format)
          .checkStepCount(stepCount + estimatedRemainingSteps);
    }
    return ranks;
  }

  private Drawing draw(Scenario scenario, List<CompilationResult> compiled) {
    List<Schedule> schedules = compiled.stream().map(CompilationResult::schedule).toList();
    Specification specification = VerifierAccess.getSpecification(scenario);
    String title = scenario.algorithm().toString();
    String subtitle = scenario.toString().substring(title.length()).replaceFirst("^ on ", "");
    var builder =
        new DrawingBuilder(
            title,
            subtitle,
            new ScheduleGraph(schedules, specification),
            specification::getSlotName);
    builder
        .withSources(compiled, rank -> VerifierAccess.locateVertices(scenario, rank), specification)
        .withVerdict(VerifierAccess.verify(scenario, schedules));
    if ((format == OutputFormat.HTML || format == OutputFormat.JSON)
        && scenario.shape().collective() != Collective.BARRIER) {
      builder.withCurve(predictCurve(scenario));
    }
    return builder.buildPredicted(machine);
  }

  /** Omits the sizes that the algorithm does not support, or at which it deadlocks. */
  private List<CurvePoint> predictCurve(Scenario scenario) {
    List<CurvePoint> curve = new ArrayList<>();
    for (long bytes : CURVE_BYTES) {
      try {
        ScheduleGraph resized = VerifierAccess.getGraph(scenario.resized(bytes).ensemble());
        curve.add(
            new CurvePoint(
                bytes,
                Simulator.simulate(VerifierAccess.createEnsemble(resized), machine).totalNs()));
      } catch (IllegalArgumentException _) {
        // The curve has no point at this size.
      }
    }
    return curve;
  }
}
