package dev.tutti.dsl.template;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Pattern;
import dev.tutti.dsl.Pattern.Link;
import dev.tutti.dsl.Pattern.Part;
import dev.tutti.dsl.Picks;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.Region;
import dev.tutti.dsl.Trait;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Step;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScheduleTemplateTest {
  private static Pattern createPattern(int[] sentIndices, int receivedCount) {
    var sent = new Part(0, 8, Picks.of(sentIndices, 10));
    var received = new Part(1, 8, Picks.run(3, receivedCount));
    return new Pattern(List.of(new Link(1, List.of(sent), List.of(received))), false);
  }

  private static ScheduleTemplate compileTemplate(Algorithm.Body body) {
    Algorithm algorithm =
        Algorithm.of(Collective.ROUTE, "test", body).promising(Trait.IGNORES_SIZES);
    return new ScheduleTemplate(
        algorithm, createPattern(new int[] {4, 2}, 1), 0, Placement.oneHost(2));
  }

  @Test
  void instantiatesEachStepWithTheSizeOfItsMessage() {
    ScheduleTemplate template =
        compileTemplate(me -> {
          Link link = me.pattern().links().getFirst();
          Part sent = link.sent().getFirst();
          Region buffer = me.scratch(sent.bytes());
          me.pack(sent.region(me), sent.items(), buffer);
          me.next().send(buffer);
          me.next().receive(link.received().getFirst().region(me));
        });

    List<Step> steps = template.instantiate(createPattern(new int[] {9, 0, 5}, 7)).getSteps();

    assertThat(steps)
        .map(step -> step.kind() + " " + step.bytes())
        .containsExactly("PACK 24", "SEND 24", "RECEIVE 56");
    assertThat(steps.get(0).items().indices()).containsExactly(9, 0, 5);
    assertThat(steps.get(1).left()).isEqualTo(steps.get(0).target());
    assertThat(steps.get(2).target()).isEqualTo(new OperandAddress(1, 24));
  }

  @Test
  void rejectsStepThatMovesNoMessage() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> compileTemplate(me -> me.next().send(me.scratch(5))))
        .withMessageContaining("does not move a whole message");
  }
}
