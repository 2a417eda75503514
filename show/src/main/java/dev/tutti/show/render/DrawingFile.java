package dev.tutti.show.render;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.stream.JsonReader;
import dev.tutti.show.model.Drawing;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** Reads and writes the JSON format of a picture. */
public final class DrawingFile {
  private static final String FORMAT = "tutti-picture";
  private static final int VERSION = 2;

  private record JsonDocument(String format, int version, List<Drawing> drawings) {}

  private DrawingFile() {}

  static void write(List<Drawing> drawings, Writer out) throws IOException {
    var gson = new Gson();
    gson.getAdapter(JsonDocument.class)
        .write(gson.newJsonWriter(out), new JsonDocument(FORMAT, VERSION, drawings));
  }

  /** Returns whether {@code file} says that it is a picture. It does not read a trace's events. */
  public static boolean isPicture(Path file) {
    try (var in = new JsonReader(Files.newBufferedReader(file))) {
      for (in.beginObject(); in.hasNext(); in.skipValue()) {
        String name = in.nextName();
        if (name.equals("format") || name.equals("otherData")) {
          return name.equals("format") && in.nextString().equals(FORMAT);
        }
      }
    } catch (IOException | IllegalStateException _) {
      // The reader of traces reports why the file cannot be read.
    }
    return false;
  }

  /** Reads a picture of this or an earlier version. */
  public static List<Drawing> read(Path file) throws IOException {
    int version;
    try (Reader in = Files.newBufferedReader(file)) {
      JsonObject json = JsonParser.parseReader(in).getAsJsonObject();
      version = json.get("version").getAsInt();
      if (version == 1) {
        json.getAsJsonArray("drawings").forEach(each -> upgradeTimes(each.getAsJsonObject()));
      }
      if (version == 1 || version == VERSION) {
        List<Drawing> drawings = new Gson().fromJson(json, JsonDocument.class).drawings;
        Objects.checkIndex(0, drawings.size());
        drawings.forEach(Drawing::validate);
        return drawings;
      }
    } catch (RuntimeException e) {
      throw new IOException(
          file + " is corrupt: " + e.toString().lines().findFirst().orElse(""), e);
    }
    throw new IOException(
        "%s has format version %d, but this Tutti reads versions 1 to %d"
            .formatted(file, version, VERSION));
  }

  /**
   * Removes the times that version 1 gave to events that did not occur. It put steps that never
   * started into slots after the last event, whose time was a whole number of slot widths, and each
   * step filled the last nine tenths of its slot.
   */
  private static void upgradeTimes(JsonObject drawing) {
    if (drawing.get("source").getAsString().equals("run")) {
      return;
    }
    double extent = drawing.get("extent").getAsDouble();
    for (JsonElement lane : drawing.getAsJsonArray("ranks")) {
      for (JsonElement element : lane.getAsJsonObject().getAsJsonArray("steps")) {
        JsonObject step = element.getAsJsonObject();
        if (step.get("unfinished").getAsBoolean()) {
          double end = step.remove("end").getAsDouble();
          double slotWidth = (end - step.get("start").getAsDouble()) / 0.9;
          double slotCount = end / slotWidth;
          if (slotCount < 1e7 && Math.abs(slotCount - Math.rint(slotCount)) < 1e-6) {
            step.remove("start");
            extent = Math.min(extent, Math.max(0, Math.rint(1e3 * (end - slotWidth)) / 1e3));
          }
        }
      }
    }
    drawing.addProperty("extent", extent);
  }
}
