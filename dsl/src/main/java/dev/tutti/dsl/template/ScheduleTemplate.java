package dev.tutti.dsl.template;

import static dev.tutti.schedule.OperandAddress.SCRATCH_SLOT;

import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Pattern;
import dev.tutti.dsl.Pattern.Link;
import dev.tutti.dsl.Pattern.Part;
import dev.tutti.dsl.Picks;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.Trait;
import dev.tutti.dsl.access.DslAccess;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import dev.tutti.shaded.agrona.BitUtil;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A route's schedule with its sizes and offsets left as parameters. Compiling a route that is used
 * once would take longer than running it, so all routes with one {@link #computeKey key} share one
 * compilation.
 *
 * <p>The messages of a pattern are numbered: link i sends message 2i and receives message 2i + 1.
 * The template is compiled from a placeholder pattern that stores message m in slot m.
 */
public final class ScheduleTemplate {
  private static final int KEY_BITS_PER_MESSAGE = 2;
  private static final int NONE = -1;
  private static final Picks PLACEHOLDER_RUN = Picks.run(0, 2);
  private static final Picks PLACEHOLDER_LIST = Picks.of(new int[] {1, 0}, 2);

  /**
   * @param message the message that the step moves, or NONE if it moves no data
   * @param producer the step that wrote the scratch buffer that this one reads, or NONE
   */
  private record TemplateStep(Step step, int message, int producer) {}

  private final List<TemplateStep> steps = new ArrayList<>();

  /** Compiles the template for the key of {@code pattern}; {@link #supports} must be true. */
  public ScheduleTemplate(Algorithm algorithm, Pattern pattern, int rank, Placement placement) {
    Map<Integer, Integer> receivedMessageByPeer = new HashMap<>();
    List<Link> placeholders = new ArrayList<>();
    for (Link link : pattern.links()) {
      int sent = 2 * placeholders.size();
      receivedMessageByPeer.put(link.peer(), sent + 1);
      placeholders.add(
          new Link(
              link.peer(),
              createPlaceholder(link.sent(), sent),
              createPlaceholder(link.received(), sent + 1)));
    }
    Schedule schedule =
        DslAccess.compilePattern(algorithm, new Pattern(placeholders, false), rank, placement)
            .schedule();
    Map<Long, Integer> producerByScratchOffset = new HashMap<>();
    for (Step step : schedule.getSteps()) {
      if (step.bytes() == 0) {
        steps.add(new TemplateStep(step, NONE, NONE));
        continue;
      }
      int producer = NONE;
      int message = step.left().slot();
      if (step.kind().isReceive()) {
        message = receivedMessageByPeer.getOrDefault(step.peer(), NONE);
      } else if (step.left().slot() == SCRATCH_SLOT) {
        producer = producerByScratchOffset.getOrDefault(step.left().offset(), NONE);
        message = producer == NONE ? NONE : steps.get(producer).message;
      }
      if (message < 0) {
        throw new IllegalArgumentException(
            "%s declares IGNORES_SIZES, but step %d of rank %d does not move a whole message"
                .formatted(algorithm, steps.size(), rank));
      }
      if (step.target().slot() == SCRATCH_SLOT) {
        producerByScratchOffset.put(step.target().offset(), steps.size());
      }
      steps.add(new TemplateStep(step, message, producer));
    }
  }

  /** Whether {@code algorithm} moves only whole messages, which in a route have one part each. */
  public static boolean supports(Algorithm algorithm) {
    return algorithm.collective() == Collective.ROUTE && algorithm.has(Trait.IGNORES_SIZES);
  }

  /** Returns the cache key: the peers, and whether each message is absent, a run or a list. */
  public static long[] computeKey(Pattern pattern) {
    long[] key = new long[pattern.links().size()];
    for (int i = 0; i < key.length; i++) {
      Link link = pattern.links().get(i);
      long peerAndSent = (long) link.peer() << KEY_BITS_PER_MESSAGE | encodeForm(link.sent());
      key[i] = peerAndSent << KEY_BITS_PER_MESSAGE | encodeForm(link.received());
    }
    return key;
  }

  /** Returns the schedule for {@code pattern}, which must have this template's key. */
  public Schedule instantiate(Pattern pattern) {
    List<Step> instances = new ArrayList<>(steps.size());
    long scratchBytes = 0;
    for (TemplateStep template : steps) {
      Step step = template.step;
      if (template.message == NONE) {
        instances.add(step);
        continue;
      }
      long bytes = getPart(pattern, template.message).bytes();
      OperandAddress target = resolveAddress(step.target(), pattern);
      if (target.slot() == SCRATCH_SLOT) {
        target = new OperandAddress(SCRATCH_SLOT, scratchBytes);
        scratchBytes += BitUtil.align(bytes, BitUtil.CACHE_LINE_LENGTH);
      }
      OperandAddress left =
          template.producer == NONE
              ? resolveAddress(step.left(), pattern)
              : instances.get(template.producer).target();
      OperandAddress field = step.kind() == Opcode.PACK ? step.left() : step.target();
      instances.add(
          new Step(
              step.kind(),
              step.peer(),
              step.ordinal(),
              bytes,
              target,
              left,
              step.right(),
              0,
              step.items() == null
                  ? null
                  : DslAccess.getIndexedItems(getPart(pattern, field.slot()).items()),
              step.gate(),
              step.after()));
    }
    return new Schedule(instances, scratchBytes);
  }

  /** Replaces an address in a placeholder's slot with the address of the real message. */
  private static OperandAddress resolveAddress(OperandAddress address, Pattern pattern) {
    if (address.slot() < 0) {
      return address;
    }
    Part part = getPart(pattern, address.slot());
    return new OperandAddress(part.slot(), part.picks().first() * part.itemBytes());
  }

  private static Part getPart(Pattern pattern, int message) {
    Link link = pattern.links().get(message / 2);
    return (message % 2 == 0 ? link.sent() : link.received()).getFirst();
  }

  private static List<Part> createPlaceholder(List<Part> parts, int message) {
    if (parts.isEmpty()) {
      return parts;
    }
    Picks picks = parts.getFirst().picks().isRun() ? PLACEHOLDER_RUN : PLACEHOLDER_LIST;
    return List.of(new Part(message, 1, picks));
  }

  private static int encodeForm(List<Part> parts) {
    return parts.isEmpty() ? 0 : parts.getFirst().picks().isRun() ? 1 : 2;
  }
}
