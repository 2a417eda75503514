package dev.tutti.show.render;

import dev.tutti.show.model.Drawing;
import dev.tutti.show.model.JobDetails;
import dev.tutti.show.model.TextFormat;
import java.util.ArrayList;
import java.util.List;

/** Lists a drawing's findings, wait-for graph and unmatched messages as lines of text. */
final class FaultReport {
  private static final int MAX_FINDINGS = 32;
  private static final int MAX_WAIT_GROUPS = 32;
  private static final int MAX_MESSAGES = 8;

  private FaultReport() {}

  static List<String> listLines(Drawing drawing) {
    List<String> lines = new ArrayList<>();
    var findings = drawing.findings().stream().map(Drawing.DrawingFinding::format).toList();
    addSection(lines, "FAULT: ", findings, findings.size(), MAX_FINDINGS);
    JobDetails job = drawing.job();
    if (job != null) {
      var waits = job.waits().stream().map(JobDetails.WaitGroup::format).toList();
      addSection(lines, "WAIT: ", waits, waits.size(), MAX_WAIT_GROUPS);
      var messages = job.unmatched().stream().map(JobDetails.UnmatchedMessage::format).toList();
      addSection(lines, "UNMATCHED: ", messages, job.unmatchedCount(), MAX_MESSAGES);
    }
    return lines;
  }

  private static void addSection(
      List<String> lines, String prefix, List<String> entries, long count, int limit) {
    entries.stream().limit(limit).flatMap(entry -> (prefix + entry).lines()).forEach(lines::add);
    if (count > limit) {
      lines.add(prefix + "and " + TextFormat.formatCount(count - limit, "other") + "; see .html");
    }
  }
}
