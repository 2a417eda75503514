package dev.tutti.show.model;

import static java.util.Objects.checkIndex;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.gson.annotations.SerializedName;
import dev.tutti.simulate.LogGP;
import dev.tutti.verify.StepId;
import dev.tutti.verify.model.FindingScope;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The data of one operation or one job, from which every output format is rendered. The component
 * names of this record and of those it contains are the JSON format, and the page's scripts read
 * them.
 *
 * @param machine the parameters of the prediction; null if the times were measured
 * @param extent the length of the timeline, in nanoseconds
 * @param criticalPath the steps that determine the total time, in execution order
 * @param values the provenance graph of the output blocks, operands before their results
 * @param curve the predicted time at other message sizes
 * @param waitedFor by rank, the nanoseconds that other ranks spent waiting for it, summed over
 *     those ranks
 * @param waitShares by rank, that time as a share of those ranks' recorded time, from 0 to 1
 * @param job null unless the source is {@link TimingSource#RUN}
 */
public record Drawing(
    String title,
    String subtitle,
    TimingSource source,
    @Nullable LogGP machine,
    DrawingTotals totals,
    double extent,
    List<RankLane> ranks,
    List<TrafficLink> traffic,
    List<StepId> criticalPath,
    List<ProvenanceNode> values,
    List<DrawingFinding> findings,
    List<CurvePoint> curve,
    List<Double> waitedFor,
    List<Double> waitShares,
    List<String> notes,
    @Nullable JobDetails job) {
  /** Version 1 of the JSON format has no {@code waitShares}. */
  public Drawing {
    waitShares = requireNonNullElse(waitShares, List.of());
  }

  /** The origin of a drawing's times. */
  public enum TimingSource {
    /** One operation, simulated. */
    @SerializedName("model")
    MODEL,
    /** One operation, measured. */
    @SerializedName("operation")
    OPERATION,
    /** All operations of a job, measured. Each is drawn as one step. */
    @SerializedName("run")
    RUN
  }

  /**
   * The totals over all ranks.
   *
   * @param rounds the length of the longest chain of dependent messages
   * @param scratchBytes the maximum over all ranks
   * @param nanos the total time; null if some step never finishes
   */
  public record DrawingTotals(
      long rounds, long messages, long bytes, long scratchBytes, @Nullable Double nanos) {}

  /**
   * One rank's source DAG (empty if unknown), compiled steps and output blocks.
   *
   * @param omittedUntil the time before which the rank's history is missing from the drawing
   * @param enteredAt in a measured operation, the time at which the rank started it
   */
  public record RankLane(
      List<DrawnStep> written,
      List<DrawnStep> steps,
      List<OutputBlock> blocks,
      @Nullable Double omittedUntil,
      @Nullable Double enteredAt) {}

  /**
   * A contiguous output range with one provenance, which is {@code values.get(value)}.
   *
   * @param holds "nothing" if it is never written
   * @param expected null if the block is correct
   */
  public record OutputBlock(
      String memory, long bytes, String holds, int value, @Nullable String expected) {}

  /**
   * A rank's input if {@code step} is null; otherwise that step's result for one or two operands.
   */
  public record ProvenanceNode(int rank, @Nullable Integer step, List<Integer> operands) {}

  /** The message and byte counts from one rank to another. */
  public record TrafficLink(int from, int to, long messages, long bytes) {}

  /**
   * The verification errors or incomplete operations that have one cause.
   *
   * @param message describes the first of {@code count} occurrences
   * @param locations the source lines that wrote the steps or made the calls
   */
  public record DrawingFinding(
      String message, List<StepId> steps, List<Integer> ranks, long count, List<String> locations) {
    /** Version 1 of the JSON format has only the message and the steps. */
    public DrawingFinding {
      ranks = ranks != null ? ranks : steps.stream().map(StepId::rank).distinct().toList();
      count = Math.max(1, count);
      locations = requireNonNullElse(locations, List.of());
    }

    public String format() {
      return message + FindingScope.format(locations, count, ranks);
    }
  }

  /** The predicted time for one size. */
  public record CurvePoint(long bytes, double nanos) {}

  /** Returns only the overviews of a job, for formats that cannot link to its operations. */
  public static List<Drawing> selectTopLevel(List<Drawing> drawings) {
    return drawings.getFirst().source == TimingSource.RUN
        ? drawings.stream().filter(drawing -> drawing.source == TimingSource.RUN).toList()
        : drawings;
  }

  /** Throws a runtime exception if a drawing from a file lacks a member or has an invalid index. */
  public void validate() {
    Stream.of(title, subtitle, source, totals, traffic, values, curve, waitedFor, notes)
        .forEach(member -> requireNonNull(member, "a drawing lacks a member"));
    checkIndex(0, ranks.size());
    criticalPath.forEach(this::getStep);
    collectFaultySteps().forEach(this::getStep);
    forEachStep((id, step) -> {
      requireNonNull(step.formatName());
      step.after().forEach(edge -> checkIndex(edge.step(), id.step()));
      step.peers().forEach(peer -> checkIndex(peer, ranks.size()));
      StepId receiver = step.receiver();
      if (receiver != null) {
        requireNonNull(getStep(receiver));
      }
    });
  }

  public Set<StepCategory> collectCategories() {
    Set<StepCategory> categories = EnumSet.noneOf(StepCategory.class);
    ranks.forEach(lane -> lane.steps().forEach(step -> categories.add(step.category())));
    return categories;
  }

  public void forEachStep(BiConsumer<StepId, DrawnStep> visitor) {
    for (int rank = 0; rank < ranks.size(); rank++) {
      List<DrawnStep> steps = ranks.get(rank).steps();
      for (int step = 0; step < steps.size(); step++) {
        visitor.accept(new StepId(rank, step), steps.get(step));
      }
    }
  }

  public DrawnStep getStep(StepId id) {
    return ranks.get(id.rank()).steps().get(id.step());
  }

  public long stepCount() {
    return ranks.stream().mapToLong(lane -> lane.steps().size()).sum();
  }

  public Set<StepId> collectFaultySteps() {
    return findings.stream().flatMap(finding -> finding.steps().stream()).collect(toSet());
  }

  public Set<Integer> collectFaultyRanks() {
    return findings.stream().flatMap(finding -> finding.ranks().stream()).collect(toSet());
  }

  /** Formats the totals as one line. */
  public String formatSummary() {
    return String.join(
        ", ",
        TextFormat.formatCount(totals.rounds(), "round"),
        TextFormat.formatCount(totals.messages(), "message"),
        TextFormat.formatBytes(totals.bytes()) + " sent",
        TextFormat.formatBytes(totals.scratchBytes()) + " of scratch",
        totals.nanos() == null
            ? "never finishes"
            : TextFormat.formatDuration(totals.nanos())
                + (source == TimingSource.MODEL ? " predicted" : " measured"));
  }
}
