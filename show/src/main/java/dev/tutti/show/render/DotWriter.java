package dev.tutti.show.render;

import dev.tutti.show.model.Drawing;
import dev.tutti.show.model.DrawnStep;
import dev.tutti.show.model.TextFormat;
import dev.tutti.verify.StepId;
import java.io.IOException;
import java.io.Writer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Writes the compiled graphs for Graphviz: a cluster per rank and a dashed edge per message. */
final class DotWriter {
  private DotWriter() {}

  static void write(List<Drawing> drawings, Writer out) throws IOException {
    for (Drawing drawing : drawings) {
      if (drawing.source() != Drawing.TimingSource.RUN) {
        write(drawing, out);
      }
    }
  }

  private static void write(Drawing drawing, Writer out) throws IOException {
    out.write(
        """
        digraph schedule {
          graph [label=%s, labelloc=t, fontname=Helvetica, newrank=true];
          node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=10];
        """
            .formatted(quote(drawing.title(), drawing.subtitle(), drawing.formatSummary())));
    Set<StepId> critical = new HashSet<>(drawing.criticalPath());
    Set<StepId> faulty = drawing.collectFaultySteps();
    var messages = new StringBuilder();
    for (int rank = 0; rank < drawing.ranks().size(); rank++) {
      out.write("  subgraph cluster_" + rank + " {\n    label=\"rank " + rank + "\";\n");
      List<DrawnStep> steps = drawing.ranks().get(rank).steps();
      for (int step = 0; step < steps.size(); step++) {
        DrawnStep vertex = steps.get(step);
        var id = new StepId(rank, step);
        String highlight =
            faulty.contains(id)
                ? ", color=red, penwidth=3"
                : critical.contains(id) ? ", penwidth=2.5" : "";
        write(id, vertex, highlight, out);
        StepId receiver = vertex.receiver();
        if (receiver != null) {
          messages.append(
              "  %s -> %s [style=dashed, color=gray40];\n"
                  .formatted(formatNodeId(id), formatNodeId(receiver)));
        }
      }
      if (steps.isEmpty()) {
        // Graphviz omits an empty cluster.
        out.write("    idle" + rank + " [label=\"no steps\", shape=plaintext, style=solid];\n");
      }
      out.write("  }\n");
    }
    out.append(messages).append("}\n");
  }

  /** Writes a step and its incoming edges from the same rank. */
  private static void write(StepId id, DrawnStep vertex, String highlight, Writer out)
      throws IOException {
    String label =
        vertex.label() == null
            ? quote(vertex.formatName(), vertex.action())
            : quote(vertex.formatName(), vertex.action(), vertex.label());
    out.write(
        "    %s [label=%s, fillcolor=\"%s60\"%s];\n"
            .formatted(formatNodeId(id), label, vertex.category().color, highlight));
    for (DrawnStep.StepDependency edge : vertex.after()) {
      String earlier = formatNodeId(new StepId(id.rank(), edge.step()));
      out.write(
          "    %s -> %s [tooltip=%s];\n"
              .formatted(earlier, formatNodeId(id), quote(edge.reason())));
    }
  }

  private static String formatNodeId(StepId id) {
    return "r" + id.rank() + "s" + id.step();
  }

  /** Graphviz interprets backslashes and HTML entities even in quoted strings. */
  private static String quote(String... lines) {
    var quoted = new StringBuilder();
    for (String line : lines) {
      quoted
          .append(quoted.isEmpty() ? "\"" : "\\n")
          .append(
              TextFormat.replaceUnprintable(line)
                  .replace("\\", "\\\\")
                  .replace("\"", "\\\"")
                  .replace("&", "&amp;"));
    }
    return quoted.append('"').toString();
  }
}
