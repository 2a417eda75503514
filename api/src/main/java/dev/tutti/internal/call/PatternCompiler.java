package dev.tutti.internal.call;

import dev.tutti.algorithms.Catalogue;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Pattern;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.access.DslAccess;
import dev.tutti.dsl.template.ScheduleTemplate;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.call.CompiledCall;
import dev.tutti.hash.Hashes;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import java.nio.LongBuffer;
import java.util.function.Supplier;

/** Compiles this rank's exchange patterns with one halo or route algorithm. Thread-safe. */
public final class PatternCompiler {
  private static final int TEMPLATE_CACHE_SIZE = 64;

  private final Algorithm algorithm;
  private final int rank;
  private final Placement placement;
  private final long algorithmHash;
  private final String descriptionSuffix;
  private final boolean usesTemplates;
  private final boolean ignoresSizes;
  private final boolean fusesPacking;
  private final CallCache<LongBuffer, ScheduleTemplate> templates =
      new CallCache<>(TEMPLATE_CACHE_SIZE);

  PatternCompiler(Algorithm algorithm, boolean forced, int rank, Placement placement) {
    this.algorithm = algorithm;
    this.rank = rank;
    this.placement = placement;
    algorithmHash = Hashes.mix(0, algorithm.spec());
    descriptionSuffix = forced ? " using " + algorithm : "";
    usesTemplates = ScheduleTemplate.supports(algorithm);
    // A user-defined algorithm may stage messages in scratch memory, which needs their sizes.
    boolean isBuiltIn = Catalogue.of(algorithm.collective()).contains(algorithm);
    ignoresSizes = usesTemplates && isBuiltIn;
    // The others are defined by when they pack, and a user's may depend on the fields' slots.
    fusesPacking = isBuiltIn && algorithm.name().equals("direct");
  }

  public int getRank() {
    return rank;
  }

  public int getRankCount() {
    return placement.size();
  }

  /** Whether a message part may have the size {@link Step#WHOLE_SLOT}. */
  public boolean ignoresSizes() {
    return ignoresSizes;
  }

  /**
   * {@code hash} and {@code description} are as in {@link CallSignature}; this adds the algorithm
   * to both.
   */
  public CompiledCall compilePattern(Pattern pattern, long hash, Supplier<String> description) {
    var signature =
        new CallSignature(
            Hashes.mix(algorithmHash, hash), () -> description.get() + descriptionSuffix);
    return new CompiledCall(signature, createSchedule(pattern));
  }

  /**
   * Like {@link #compilePattern}, for a pattern of items in {@code fieldCount} fields. If {@code
   * mayFuse} and the algorithm allows, they are packed by the sends and unpacked by the receives.
   */
  public CompiledExchange compileExchange(
      Pattern pattern, int fieldCount, boolean mayFuse, long hash, Supplier<String> description) {
    var views = new MessageViews(pattern, fieldCount, rank, mayFuse && fusesPacking);
    return new CompiledExchange(compilePattern(views.getPattern(), hash, description), views);
  }

  private Schedule createSchedule(Pattern pattern) {
    if (!usesTemplates) {
      return DslAccess.compilePattern(algorithm, pattern, rank, placement).schedule();
    }
    var key = LongBuffer.wrap(ScheduleTemplate.computeKey(pattern)); // Compared by contents.
    ScheduleTemplate template = templates.get(key);
    if (template == null) {
      template = templates.put(key, new ScheduleTemplate(algorithm, pattern, rank, placement));
    }
    return template.instantiate(pattern);
  }
}
