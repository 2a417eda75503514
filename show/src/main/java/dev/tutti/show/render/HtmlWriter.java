package dev.tutti.show.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import dev.tutti.show.model.Drawing;
import dev.tutti.show.model.StepCategory;
import dev.tutti.show.model.TextFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

/** Writes the interactive page: one offline file that embeds its data, scripts and styles. */
final class HtmlWriter {
  private static final List<String> MODULES =
      List.of(
          "curves.js",
          "data.js",
          "dom.js",
          "gestures.js",
          "graph.js",
          "inspector.js",
          "layout.js",
          "legend.js",
          "main.js",
          "navigation.js",
          "operations.js",
          "placement.js",
          "player.js",
          "state.js",
          "summary.js",
          "timeline.js",
          "timeline-marks.js",
          "timeline-view.js",
          "traffic.js",
          "units.js",
          "wait-graph.js",
          "vendor/dagre.esm.js");

  private static final String RESOURCE_DIRECTORY = "/dev/tutti/show/page/";
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{(\\w+)}}");

  private static final int MAX_UNCOMPRESSED_LENGTH = 256 << 10;

  /** These repeat on most ranks, and would more than double the time to parse a large page. */
  private static final Set<String> INTERNED_MEMBERS = Set.of("action", "holds", "reason");

  // Records, unlike Map.of, are serialized in a fixed order, so strings is complete when written.
  @SuppressWarnings("UnusedVariable") // Gson reads the components.
  private record PageData(
      List<Drawing> drawings, List<PageCategory> categories, Collection<String> strings) {}

  @SuppressWarnings("UnusedVariable") // Gson reads the components.
  private record PageCategory(String name, String label, String color, List<String> kinds) {}

  private HtmlWriter() {}

  static void write(List<Drawing> drawings, Writer out) throws IOException {
    var substitutions =
        Map.of(
            "style",
            readResource("page.css") + readResource("marks.css"),
            "title",
            TextFormat.escapeMarkup(drawings.getFirst().title()),
            "data",
            encodeData(serializeData(drawings)),
            "license",
            readResource("vendor/dagre.esm.js.LEGAL.txt"),
            "modules",
            new Gson().toJson(Map.of("imports", buildImportMap())));
    out.write(
        PLACEHOLDER
            .matcher(readResource("page.html"))
            .replaceAll(name ->
                Matcher.quoteReplacement(requireNonNull(substitutions.get(name.group(1))))));
  }

  /** The page derives a job's operations from its details, so their drawings are left out. */
  private static String serializeData(List<Drawing> drawings) {
    var json = new StringWriter();
    var writer = new InterningJsonWriter(json, INTERNED_MEMBERS);
    var data =
        new PageData(
            drawings.getFirst().job() == null ? drawings : Drawing.selectTopLevel(drawings),
            Stream.of(StepCategory.values())
                .map(each -> new PageCategory(each.cssClass(), each.label, each.color, each.kinds))
                .toList(),
            writer.getStringTable());
    // Gson escapes '<', so no name can close the data element.
    new Gson().toJson(data, PageData.class, writer);
    return json.toString();
  }

  /** Large data is compressed; the page then renders asynchronously, after its load event. */
  private static String encodeData(String json) throws IOException {
    if (json.length() <= MAX_UNCOMPRESSED_LENGTH) {
      return json;
    }
    var bytes = new ByteArrayOutputStream();
    try (var out = new OutputStreamWriter(new GZIPOutputStream(bytes), UTF_8)) {
      out.write(json);
    }
    return Base64.getEncoder().encodeToString(bytes.toByteArray());
  }

  /** An import map of data URLs allows ES modules without a server. */
  private static Map<String, String> buildImportMap() throws IOException {
    Map<String, String> imports = new TreeMap<>();
    for (String module : MODULES) {
      String code = Base64.getEncoder().encodeToString(readResource(module).getBytes(UTF_8));
      imports.put("tutti/" + module, "data:text/javascript;base64," + code);
    }
    return imports;
  }

  private static String readResource(String name) throws IOException {
    try (InputStream in =
        requireNonNull(HtmlWriter.class.getResourceAsStream(RESOURCE_DIRECTORY + name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
