package dev.tutti.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import dev.tutti.algorithms.Catalogue;
import dev.tutti.show.Picture;
import dev.tutti.show.access.PictureAccess;
import dev.tutti.show.model.Drawing;
import dev.tutti.show.model.ScheduleCodec;
import dev.tutti.show.model.SerializedSchedule;
import dev.tutti.show.predict.ScenarioRenderer;
import dev.tutti.show.render.DrawingFile;
import dev.tutti.show.render.OutputFormat;
import dev.tutti.simulate.LogGP;
import dev.tutti.verify.Scenario;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Checks each version of each stored format against samples that Tutti wrote. Never regenerate the
 * samples. The job of version 1 has two ranks: an allreduce, a point-to-point message, and a
 * barrier that only rank 0 has started.
 */
class StoredFormatsTest {
  @TempDir Path directory;

  @Test
  void traceOfVersion1IsReadAndRewrittenWithoutLoss() throws IOException {
    Path sample = copySample("trace-v1.json");
    Path rewritten = directory.resolve("rewritten.json");

    TraceFile.write(TraceFile.read(sample), rewritten);

    assertHasEverythingOfVersion1(rewritten);
  }

  @Test
  void logsOfVersion1AssembleToTheReleasedTrace() throws IOException {
    assertHasEverythingOfVersion1(TraceFixtures.assembleSample(directory, 1, 2));
  }

  private void assertHasEverythingOfVersion1(Path trace) throws IOException {
    JsonObject expected = readJson(copySample("trace-v1.json"));
    JsonObject actual = readJson(trace);
    assertThat(actual.get("traceEvents")).isEqualTo(expected.get("traceEvents"));
    assertThat(actual.getAsJsonArray("runs").get(0).getAsJsonObject().asMap())
        .containsAllEntriesOf(expected.getAsJsonObject("run").asMap());
  }

  @Test
  void logsAndTraceOfVersion2AreReadWithoutLoss() throws IOException {
    Path sample = copySample("trace-v2.gz");
    Path rewritten = directory.resolve("rewritten.json");

    TraceFile.write(TraceFile.read(sample), rewritten);

    assertThat(rewritten).hasSameTextualContentAs(sample);
    assertThat(TraceFixtures.assembleTraceOfTwoHosts(directory)).hasSameTextualContentAs(sample);
  }

  @Test
  void pictureOfVersion1OpensWhole() throws IOException {
    for (String name : List.of("drawing-v1-predicted.json", "drawing-v1-trace.json")) {
      Path sample = copySample(name);
      Path rewritten = directory.resolve("rewritten.json");
      assertThat(DrawingFile.isPicture(sample)).isTrue();

      PictureAccess.createPicture(DrawingFile.read(sample)).write(rewritten);

      assertThat(readStructure(rewritten)).containsAll(readStructure(sample));
    }
  }

  @Test
  void pictureOfVersion1LosesOnlyItsInventedTimes() throws IOException {
    List<Drawing> saved = DrawingFile.read(copySample("drawing-v1-trace.json"));
    List<Drawing> current =
        PictureAccess.getDrawings(TraceAssembler.render(copySample("trace-v1.json")));

    assertThat(saved).hasSameSizeAs(current);
    assertThat(saved.getLast().ranks().getFirst().steps()).anyMatch(step -> step.start() == null);
    for (int i = 1; i < saved.size(); i++) {
      assertThat(saved.get(i).extent()).isEqualTo(current.get(i).extent());
      assertThat(saved.get(i).ranks().stream().map(Drawing.RankLane::steps))
          .containsExactlyElementsOf(
              current.get(i).ranks().stream().map(Drawing.RankLane::steps).toList());
    }
  }

  @Test
  void savedPictureGivesTheSamePage() throws IOException {
    Picture picture = TraceAssembler.render(copySample("trace-v2.gz"));
    Path json = directory.resolve("picture.json");
    picture.write(json);

    picture.write(directory.resolve("direct.html"));
    PictureAccess.createPicture(DrawingFile.read(json)).write(directory.resolve("saved.html"));

    assertThat(directory.resolve("saved.html"))
        .hasSameBinaryContentAs(directory.resolve("direct.html"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "version":1   | "version":3   | has format version 3
          "kind":"send" | "kind":"fly"  | is corrupt
          "partner":\\d  | "partner":99  | is corrupt
          "totals"      | "other"       | is corrupt
          "values".*    | ''            | is corrupt
          """)
  void invalidPictureIsRejectedWithCause(String pattern, String replacement, String cause)
      throws IOException {
    Path file = copySample("drawing-v1-predicted.json");
    Files.writeString(file, Files.readString(file).replaceAll(pattern, replacement));

    assertThatIOException()
        .isThrownBy(() -> DrawingFile.read(file))
        .withMessageContainingAll("predicted.json", cause);
  }

  @Test
  void encodedSizeIsExactAndSchedulesRoundTrip() throws IOException {
    for (SerializedSchedule schedule :
        TraceFile.read(copySample("trace-v2.gz")).getFirst().shares()) {
      var buffer = ByteBuffer.allocate(Math.toIntExact(ScheduleCodec.getEncodedSize(schedule)));

      ScheduleCodec.write(schedule, buffer);

      assertThat(buffer.remaining()).isZero();
      assertThat(ScheduleCodec.read(buffer.flip())).isEqualTo(schedule);
    }
  }

  @Test
  void drawingOfTraceKeepsEveryMemberOfVersion1() throws IOException {
    Path drawing = directory.resolve("drawing.json");

    TraceAssembler.render(copySample("trace-v1.json")).write(drawing);

    assertThat(readStructure(drawing))
        .containsAll(readStructure(copySample("drawing-v1-trace.json")));
  }

  @Test
  void drawingOfAlgorithmKeepsEveryMemberOfVersion1() throws IOException {
    Path drawing = directory.resolve("drawing.json");
    var scenario = Scenario.of(Catalogue.parse("allreduce=ring"), 2, 16);

    ScenarioRenderer.render(List.of(scenario), LogGP.SHARED_MEMORY, OutputFormat.JSON)
        .write(drawing);

    assertThat(readStructure(drawing))
        .containsAll(readStructure(copySample("drawing-v1-predicted.json")));
  }

  private static List<String> readStructure(Path file) throws IOException {
    return listLeaves("", readJson(file))
        // Version 1 gave the steps of a source DAG times, which were always 0.
        .filter(leaf -> !leaf.matches(".*written\\[]\\.(start|end): number"))
        .distinct()
        .sorted()
        .toList();
  }

  /** Returns the path and type of each leaf, and its value if the format enumerates the values. */
  private static Stream<String> listLeaves(String path, JsonElement element) {
    return switch (element) {
      case JsonObject object ->
          object.entrySet().stream()
              .flatMap(member -> listLeaves(path + "." + member.getKey(), member.getValue()));
      case JsonArray array ->
          Stream.concat(
              Stream.of(path + "[]"),
              array.asList().stream().flatMap(item -> listLeaves(path + "[]", item)));
      case JsonPrimitive value when !path.matches(".*\\.(format|source|kind)") ->
          Stream.of(
              path + (value.isNumber() ? ": number" : value.isString() ? ": string" : ": boolean"));
      default -> Stream.of(path + " = " + element);
    };
  }

  private static JsonObject readJson(Path file) throws IOException {
    return JsonParser.parseString(Files.readString(file)).getAsJsonObject();
  }

  private Path copySample(String name) throws IOException {
    return TraceFixtures.copySample(directory, name);
  }
}
