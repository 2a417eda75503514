package dev.tutti.show.render;

import dev.tutti.show.model.Drawing;
import dev.tutti.show.model.TextFormat;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** The file formats of a picture. Each constant is named after its extension. */
public enum OutputFormat {
  HTML(100_000),
  SVG(100_000),
  DOT(OutputFormat.MAX_STEPS),
  GOAL(OutputFormat.MAX_STEPS),
  JSON(OutputFormat.MAX_STEPS);

  /** The limit for any picture, over all its drawings and ranks. */
  private static final int MAX_STEPS = 1_000_000;

  private final int maxSteps;

  OutputFormat(int maxSteps) {
    this.maxSteps = maxSteps;
  }

  public static OutputFormat of(Path file) {
    for (OutputFormat format : values()) {
      if (file.toString().toLowerCase(Locale.ROOT).endsWith(format.getExtension())) {
        return format;
      }
    }
    throw new IllegalArgumentException(
        "unknown output format for "
            + file
            + ": the extension must be .html, .svg, .dot, .goal or .json");
  }

  /** Throws {@link IllegalArgumentException} if {@code stepCount} exceeds this format's limit. */
  public void checkStepCount(long stepCount) {
    if (stepCount > maxSteps) {
      throw new IllegalArgumentException(
          "too large to draw: about %s, and the limit is %s. Use fewer ranks%s"
              .formatted(
                  TextFormat.formatCount(stepCount, "step"),
                  TextFormat.formatCount(maxSteps, "step"),
                  stepCount > MAX_STEPS
                      ? ", or run `tutti simulate` for the totals"
                      : ", or write .json, .dot or .goal"));
    }
  }

  public void write(List<Drawing> drawings, Writer out) throws IOException {
    switch (this) {
      case HTML -> HtmlWriter.write(drawings, out);
      case SVG -> SvgTimelineWriter.write(drawings, out);
      case DOT -> DotWriter.write(drawings, out);
      case GOAL -> GoalWriter.write(drawings, out);
      case JSON -> DrawingFile.write(drawings, out);
    }
  }

  private String getExtension() {
    return "." + name().toLowerCase(Locale.ROOT);
  }
}
