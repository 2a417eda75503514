package dev.tutti.show.render;

import dev.tutti.show.model.Drawing;
import dev.tutti.show.model.DrawnStep;
import dev.tutti.show.model.StepCategory;
import dev.tutti.simulate.LogGP;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Objects;

/**
 * Writes a schedule in GOAL, the input language of LogGOPSim. A receive that reduces, or that has
 * dependencies other than its gate, becomes a {@code recv} and a {@code calc}, because the engine
 * posts it first and applies it later.
 */
final class GoalWriter {
  private final Writer out;
  private final double reducePerByteNs;
  private int labelCount;

  private GoalWriter(Writer out, double reducePerByteNs) {
    this.out = out;
    this.reducePerByteNs = reducePerByteNs;
  }

  static void write(List<Drawing> drawings, Writer out) throws IOException {
    Drawing drawing = drawings.getFirst();
    if (drawings.size() > 1 || drawing.source() == Drawing.TimingSource.RUN) {
      throw new IllegalArgumentException(
          "a .goal file holds one operation: name one SPEC, or one of a trace with --operation");
    }
    LogGP machine = Objects.requireNonNullElse(drawing.machine(), LogGP.SHARED_MEMORY);
    out.write("num_ranks " + drawing.ranks().size() + "\n");
    for (int rank = 0; rank < drawing.ranks().size(); rank++) {
      out.write("\nrank " + rank + " {\n");
      new GoalWriter(out, machine.reducePerByte()).write(drawing.ranks().get(rank).steps());
      out.write("}\n");
    }
  }

  private void write(List<DrawnStep> steps) throws IOException {
    if (steps.isEmpty()) {
      // LogGOPSim takes its first event from the queue without checking that there is one.
      writeCalc(0);
    }
    int[] lastLabels = new int[steps.size()];
    for (int step = 0; step < steps.size(); step++) {
      DrawnStep vertex = steps.get(step);
      DrawnStep.MessageEndpoint message = vertex.message();
      if (message == null) {
        writeCalc(vertex.getDuration());
      } else if (vertex.category() == StepCategory.SEND) {
        writeMessage("send", "to", vertex, message.ordinal());
      } else {
        writeMessage("recv", "from", vertex, message.ordinal());
        Integer gate = message.gate();
        if (vertex.category() == StepCategory.REDUCE
            || vertex.after().size() > (gate == null ? 0 : 1)) {
          if (gate != null) {
            writeDependency(lastLabels[gate]);
          }
          writeCalc(
              vertex.category() == StepCategory.REDUCE ? vertex.bytes() * reducePerByteNs : 0);
          writeDependency(labelCount - 1);
        }
      }
      for (DrawnStep.StepDependency edge : vertex.after()) {
        writeDependency(lastLabels[edge.step()]);
      }
      lastLabels[step] = labelCount;
    }
  }

  private void writeMessage(String verb, String preposition, DrawnStep vertex, int tag)
      throws IOException {
    // LogGOPSim computes size - 1 as an unsigned value, so the size must be at least 1.
    long bytes = Math.max(1, vertex.bytes());
    writeOperation(
        "%s %sb %s %s tag %s".formatted(verb, bytes, preposition, vertex.peers().getFirst(), tag));
  }

  private void writeCalc(double nanos) throws IOException {
    writeOperation("calc " + Math.max(0, Math.round(nanos)));
  }

  private void writeOperation(String operation) throws IOException {
    out.write("l" + ++labelCount + ": " + operation + "\n");
  }

  private void writeDependency(int label) throws IOException {
    out.write("l" + labelCount + " requires l" + label + "\n");
  }
}
