package dev.tutti.dsl;

import dev.tutti.compile.CompilationResult;
import dev.tutti.compile.Compiler;
import dev.tutti.compile.Dag;
import dev.tutti.data.Datatype;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * An implementation of a collective, built in or user-defined, which can be forced on a
 * communicator, verified, simulated and drawn. It is immutable: the methods that describe or
 * configure it return a new instance.
 *
 * {@snippet :
 * Algorithm flat = Algorithm.of(Collective.BCAST, "flat", me -> {
 *   if (me.isRoot()) me.multicast(me.output(), me.others());
 *   else me.root().receive(me.output());
 * });
 * }
 */
public final class Algorithm {
  /**
   * Records the steps of one rank. It may be called on any thread, and only when no schedule is
   * cached for the {@link Call}.
   */
  @FunctionalInterface
  public interface Body {
    void write(Rank me);
  }

  /**
   * The description that {@code tutti algorithms} prints. Costs are for the busiest rank, with P
   * ranks, n bytes in the vector or in one block, radix k, and s segments.
   *
   * @param source the publication or library that the algorithm comes from
   */
  public record About(String summary, String source, String rounds, String bytes) {}

  private final Collective collective;
  private final String name;
  private final Body body;
  private final About about;
  private final List<Parameter> parameters;
  private final EnumSet<Restriction> restrictions;
  private final EnumSet<Trait> traits;
  private final String spec;

  private Algorithm(
      Collective collective,
      String name,
      Body body,
      About about,
      List<Parameter> parameters,
      EnumSet<Restriction> restrictions,
      EnumSet<Trait> traits) {
    this.collective = collective;
    this.name = name;
    this.body = body;
    this.about = about;
    this.parameters = List.copyOf(parameters);
    this.restrictions = restrictions;
    this.traits = traits;
    var text = new StringBuilder().append(collective).append('=').append(name);
    char separator = ':';
    for (Parameter parameter : parameters) {
      text.append(separator).append(parameter.name()).append('=').append(parameter.value());
      separator = ',';
    }
    spec = text.toString();
  }

  /**
   * Creates an algorithm. Ranks compare algorithms by name, so different ones need different names.
   */
  public static Algorithm of(Collective collective, String name, Body body) {
    if (name.isBlank()) {
      throw new IllegalArgumentException("an algorithm's name must not be blank");
    }
    return new Algorithm(
        collective,
        name,
        body,
        new About("", "", "", ""),
        List.of(),
        EnumSet.noneOf(Restriction.class),
        EnumSet.noneOf(Trait.class));
  }

  /** Sets the summary and the source in {@link #about}. */
  public Algorithm describedAs(String summary, String source) {
    return with(new About(summary, source, about.rounds, about.bytes), parameters);
  }

  /** Sets the cost formulas in {@link #about}. */
  public Algorithm costing(String rounds, String bytes) {
    return with(new About(about.summary, about.source, rounds, bytes), parameters);
  }

  /** Declares parameters, which the body reads with {@link Rank#parameter}. */
  public Algorithm taking(Parameter... more) {
    var all = new ArrayList<>(parameters);
    all.addAll(List.of(more));
    return with(about, all);
  }

  /** Adds a restriction; calls that violate it are rejected. */
  public Algorithm needing(Restriction restriction) {
    var all = restrictions.clone();
    all.add(restriction);
    return new Algorithm(collective, name, body, about, parameters, all, traits);
  }

  /** Adds a trait, on which selection and compilation may rely. */
  public Algorithm promising(Trait trait) {
    var all = traits.clone();
    all.add(trait);
    return new Algorithm(collective, name, body, about, parameters, restrictions, all);
  }

  /** The same body and description for a related collective, such as the v form. */
  public Algorithm as(Collective related) {
    return new Algorithm(related, name, body, about, parameters, restrictions, traits);
  }

  /**
   * Sets a parameter.
   *
   * @throws IllegalArgumentException if {@code parameter} is unknown or {@code value} is below its
   *     minimum
   */
  public Algorithm with(String parameter, int value) {
    var all = new ArrayList<>(parameters);
    Parameter old = parameter(parameter);
    all.replaceAll(each -> each == old ? old.withValue(value) : each);
    return with(about, all);
  }

  private Algorithm with(About newAbout, List<Parameter> newParameters) {
    return new Algorithm(collective, name, body, newAbout, newParameters, restrictions, traits);
  }

  public Collective collective() {
    return collective;
  }

  public String name() {
    return name;
  }

  /** Returns the SPEC with all parameter values; it is equal on ranks that made the same choice. */
  public String spec() {
    return spec;
  }

  public About about() {
    return about;
  }

  public List<Parameter> parameters() {
    return parameters;
  }

  public Parameter parameter(String key) {
    var valid = new StringJoiner(", ", "its parameters are ", "").setEmptyValue("it has none");
    for (Parameter parameter : parameters) {
      if (parameter.name().equalsIgnoreCase(key)) {
        return parameter;
      }
      valid.add(parameter.name());
    }
    throw new IllegalArgumentException(
        "%s=%s has no parameter '%s'; %s".formatted(collective, name, key, valid));
  }

  public Set<Restriction> restrictions() {
    return restrictions.clone();
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /**
   * Returns the reason why this algorithm does not support {@code call} on {@code size} ranks, if
   * it does not.
   */
  public Optional<String> refusal(Call call, int size) {
    if (call.collective() != collective) {
      return Optional.of("%s does not implement %s".formatted(spec, call.collective()));
    }
    for (Restriction restriction : restrictions) {
      if (!restriction.allows(call, size)) {
        String op = call.op() == null ? "" : " with the op " + call.op();
        return Optional.of(
            "%s needs %s, but is called on %d ranks%s"
                .formatted(spec, restriction.need(), size, op));
      }
    }
    return Optional.empty();
  }

  /**
   * Whether the schedule for {@code call} moves only whole slots and so is valid for any counts.
   * The call's layouts are then unused, and may be null.
   */
  public boolean ignoresSizes(Call call) {
    return collective.slotPerBlock() && has(Trait.IGNORES_SIZES) && !call.inPlace();
  }

  /**
   * Records one rank's source DAG.
   *
   * @throws IllegalArgumentException if the call is unsupported, or if the body's steps are invalid
   */
  Dag write(Call call, int rank, Placement placement) {
    Optional<String> refusal = refusal(call, placement.size());
    if (refusal.isPresent()) {
      throw new IllegalArgumentException(refusal.get());
    }
    return write(new DagRecorder(this, call, null, rank, placement));
  }

  private Dag write(DagRecorder recorder) {
    body.write(new Rank(recorder));
    return recorder.finish();
  }

  /** Compiles one rank's schedule for a halo or route, whose body reads {@link Rank#pattern}. */
  CompilationResult compileFor(Pattern pattern, int rank, Placement placement) {
    var call = Call.of(collective, Datatype.INT8, 0);
    return Compiler.compile(write(new DagRecorder(this, call, pattern, rank, placement)));
  }

  /** Compiles one rank's schedule, and returns it with its source DAG. The result is not cached. */
  CompilationResult compile(Call call, int rank, Placement placement) {
    return Compiler.compile(write(call, rank, placement));
  }

  /** Returns the source line of each vertex of one rank's DAG; see {@link SourceLines#toList}. */
  List<String> locateVertices(Call call, @Nullable Pattern pattern, int rank, Placement placement) {
    Call recorded = pattern == null ? call : Call.of(collective, Datatype.INT8, 0);
    var recorder = new DagRecorder(this, recorded, pattern, rank, placement);
    var lines = new SourceLines();
    recorder.sourceLines = lines;
    write(recorder);
    return lines.toList();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Algorithm that
        && body == that.body
        && spec.equals(that.spec)
        && traits.equals(that.traits)
        && restrictions.equals(that.restrictions);
  }

  @Override
  public int hashCode() {
    return spec.hashCode();
  }

  @Override
  public String toString() {
    return spec;
  }
}
