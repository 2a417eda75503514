package dev.tutti.show;

import dev.tutti.show.model.Drawing;
import dev.tutti.show.render.AtomicFileWriter;
import dev.tutti.show.render.OutputFormat;
import dev.tutti.show.render.TextTimelineWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

/** One or more drawings, each of all ranks, ready to be written to a file or printed. Immutable. */
public final class Picture {
  private final List<Drawing> drawings;

  Picture(List<Drawing> drawings) {
    this.drawings = List.copyOf(drawings);
  }

  List<Drawing> drawings() {
    return drawings;
  }

  /**
   * Writes the format that the extension names: {@code .html}, {@code .svg}, {@code .dot}, {@code
   * .goal} or {@code .json}. If that fails, a file that was there is left as it was.
   *
   * @throws IllegalArgumentException if there is no such format, or it cannot hold this picture
   * @throws UncheckedIOException if the file cannot be written
   */
  public void write(Path file) {
    OutputFormat format = OutputFormat.of(file);
    format.checkStepCount(drawings.stream().mapToLong(Drawing::stepCount).sum());
    try {
      AtomicFileWriter.write(file, out -> format.write(drawings, out));
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  /** A compact drawing for a terminal. */
  @Override
  public String toString() {
    return TextTimelineWriter.render(drawings);
  }
}
