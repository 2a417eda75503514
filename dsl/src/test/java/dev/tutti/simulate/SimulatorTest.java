package dev.tutti.simulate;

import static dev.tutti.schedule.OperandAddress.WIRE;
import static dev.tutti.verify.ScheduleScript.in;
import static dev.tutti.verify.ScheduleScript.out;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.schedule.Step;
import dev.tutti.verify.ScheduleScript;
import dev.tutti.verify.StepId;
import dev.tutti.verify.access.VerifierAccess;
import dev.tutti.verify.model.ScheduleGraph;
import java.util.function.ObjIntConsumer;
import org.junit.jupiter.api.Test;

class SimulatorTest {
  private static final LogGP MACHINE = new LogGP(1000, 30, 70, 2, 0, 0.25, 0.5);
  private static final long BYTES = 100;

  private static Timeline simulate(int ranks, ObjIntConsumer<ScheduleScript> body) {
    return Simulator.simulate(
        VerifierAccess.createEnsemble(
            new ScheduleGraph(ScheduleScript.buildSchedules(ranks, body), (_, _) -> BYTES)),
        MACHINE);
  }

  @Test
  void computesEachPhaseOfOneMessage() {
    Timeline timeline =
        simulate(
            2,
            (me, rank) -> {
              if (rank == 0) {
                me.send(1, in(0), Step.WHOLE_SLOT, me.copy(out(0), in(0), BYTES));
              } else {
                me.receiveReduce(0, out(0), in(0), WIRE, BYTES);
              }
            });
    assertThat(timeline.startNs(0, 1)).isEqualTo(25);
    assertThat(timeline.departureNs(1, 0)).isEqualTo(25 + 30);
    assertThat(timeline.endNs(0, 1)).isEqualTo(25 + 30 + 200);
    assertThat(timeline.startNs(1, 0)).isEqualTo(25 + 30 + 200 + 1000);
    assertThat(timeline.totalNs()).isEqualTo(25 + 30 + 200 + 1000 + 30 + 50);
    assertThat(timeline.criticalPath())
        .containsExactly(new StepId(0, 0), new StepId(0, 1), new StepId(1, 0));
  }

  @Test
  void queuesMessagesOnSenderLinkWhileLocalStepsRun() {
    Timeline timeline =
        simulate(
            4,
            (me, rank) -> {
              if (rank > 0) {
                me.receive(0, out(0), BYTES);
                return;
              }
              for (int peer = 1; peer < 4; peer++) {
                me.send(peer, in(0), BYTES);
              }
              me.copy(out(0), in(0), BYTES);
            });
    assertThat(timeline.totalNs()).isEqualTo(2 * (70 + 200) + 30 + 200 + 1000 + 30);
    assertThat(timeline.startNs(0, 3)).isEqualTo(30);
    assertThat(timeline.criticalPath())
        .containsExactly(new StepId(0, 0), new StepId(0, 1), new StepId(0, 2), new StepId(3, 0));
  }

  @Test
  void messagesQueueOnTheReceiversLink() {
    Timeline timeline =
        simulate(
            4,
            (me, rank) -> {
              if (rank > 0) {
                me.send(0, in(0), BYTES);
                return;
              }
              for (int peer = 1; peer < 4; peer++) {
                me.receive(peer, out(peer * BYTES), BYTES);
              }
            });
    assertThat(timeline.totalNs()).isEqualTo(30 + 1000 + 200 + 2 * (70 + 200) + 30);
  }

  @Test
  void perByteOverheadMakesExchangeTwiceAsSlowAsOneMessage() {
    LogGP copying = MACHINE.with("L=0, o=0, O=2");
    var exchange =
        ScheduleScript.buildSchedules(
            2,
            (me, rank) -> {
              me.send(1 - rank, in(0), BYTES);
              me.receive(1 - rank, out(0), BYTES);
            });
    var oneWay =
        ScheduleScript.buildSchedules(
            2,
            (me, rank) -> {
              var _ = rank == 0 ? me.send(1, in(0), BYTES) : me.receive(0, out(0), BYTES);
            });
    assertThat(
            Simulator.simulate(
                    VerifierAccess.createEnsemble(new ScheduleGraph(oneWay, (_, _) -> 0)), copying)
                .totalNs())
        .isEqualTo(200);
    assertThat(
            Simulator.simulate(
                    VerifierAccess.createEnsemble(new ScheduleGraph(exchange, (_, _) -> 0)),
                    copying)
                .totalNs())
        .isEqualTo(400);
  }

  @Test
  void simulatesFaultySchedulesUntilTheyBlock() {
    var blocked =
        ScheduleScript.buildSchedules(
            2,
            (me, rank) -> {
              me.copy(out(0), in(0), BYTES);
              me.receive(1 - rank, out(0), BYTES);
            });
    Timeline timeline =
        Simulator.simulateAsFarAsPossible(
            VerifierAccess.createEnsemble(new ScheduleGraph(blocked, (_, _) -> 0)), MACHINE);
    assertThat(timeline.totalNs()).isEqualTo(25);
    assertThat(timeline.endNs(1, 1)).isNaN();
    assertThat(timeline.criticalPath()).containsExactly(new StepId(1, 0));
  }

  @Test
  void parametersRoundTripThroughText() {
    assertThat(LogGP.SHARED_MEMORY.with(MACHINE.toString())).isEqualTo(MACHINE);
    for (String invalid : new String[] {"l=5", "L", "L=fast", "L=-1", "L=NaN", ""}) {
      assertThatIllegalArgumentException().isThrownBy(() -> MACHINE.with(invalid));
    }
  }

  @Test
  void rejectsSchedulesThatNeverFinish() {
    assertThatIllegalArgumentException()
        .isThrownBy(() ->
            simulate(2, (me, rank) -> me.send(1 - rank, in(0), 8, me.receive(1 - rank, out(0), 8))))
        .withMessageContaining("never runs");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> simulate(2, (me, rank) -> me.send(1 - rank, in(0), 8)))
        .withMessageContaining("has no receive");
  }
}
