package dev.tutti.trace;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonWriter;
import dev.tutti.show.render.AtomicFileWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Reads and writes a trace file: one JSON object with {@code traceEvents} for Perfetto and {@code
 * runs}, one for each attempt, for Tutti. Perfetto stops at the first unknown member, so {@code
 * runs} comes last. Version 1 has a single {@code run} instead.
 */
final class TraceFile {
  private static final TraceHeader HEADER = new TraceHeader("tutti-trace", 2);

  private record TraceHeader(String format, int version) {
    boolean isSupported() {
      return HEADER.format.equals(format) && version >= 1 && version <= HEADER.version;
    }
  }

  private TraceFile() {}

  static void write(List<JobTrace> attempts, Path file) throws IOException {
    AtomicFileWriter.write(
        file,
        text -> {
          var gson = new Gson();
          JsonWriter out = gson.newJsonWriter(text).beginObject();
          gson.getAdapter(TraceHeader.class).write(out.name("otherData"), HEADER);
          ChromeTraceWriter.write(attempts, out.name("traceEvents"));
          gson.getAdapter(JobTrace[].class)
              .write(out.name("runs"), attempts.toArray(JobTrace[]::new));
          out.endObject();
        });
  }

  static List<JobTrace> read(Path file) throws IOException {
    var gson = new Gson();
    TraceHeader header = null;
    List<JobTrace> attempts = List.of();
    try (JsonReader in = gson.newJsonReader(Files.newBufferedReader(file))) {
      in.beginObject();
      while (in.hasNext()) {
        String name = in.nextName();
        if (name.equals("otherData")) {
          header = gson.getAdapter(TraceHeader.class).read(in);
        } else if (name.equals("run") && header != null && header.isSupported()) {
          attempts = List.of(gson.getAdapter(JobTrace.class).read(in));
        } else if (name.equals("runs") && header != null && header.isSupported()) {
          attempts = List.of(gson.getAdapter(JobTrace[].class).read(in));
        } else {
          in.skipValue();
        }
      }
    } catch (IOException | RuntimeException e) {
      Throwable cause = e.getCause() == null || e instanceof JsonParseException ? e : e.getCause();
      String reason = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
      throw new IOException(
          file
              + (header != null && header.isSupported()
                  ? " is corrupt: "
                  : " cannot be read as a trace: ")
              + reason,
          e);
    }
    if (header != null && HEADER.format.equals(header.format) && !header.isSupported()) {
      throw new IOException(
          file
              + " has format version "
              + header.version
              + ", but this Tutti reads versions 1 to "
              + HEADER.version);
    }
    if (attempts.isEmpty()) {
      throw new IOException(file + " is not a trace that `tutti run --trace` wrote");
    }
    return attempts;
  }
}
