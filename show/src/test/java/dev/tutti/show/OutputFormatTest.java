package dev.tutti.show;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.show.model.Drawing;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.Document;

class OutputFormatTest {
  private static final Pattern GOAL_LINE =
      Pattern.compile(
          "rank (?<rank>\\d+) \\{|}||(?<later>l\\d+) requires (?<earlier>l\\d+)"
              + "|(?<label>l\\d+): (calc \\d+|(?<verb>send|recv) (?<bytes>[1-9]\\d*)b (to|from) (?<peer>\\d+) tag (?<tag>\\d+))");

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "allreduce=ring",
        "barrier=dissemination",
        "alltoallv=scattered:bblock=2,batch_size=1"
      })
  void goalDefinesEachLabelBeforeItsUseAndMatchesEveryMessage(String spec) throws IOException {
    Picture picture = PictureFixtures.render(5, 400, spec);
    List<String> lines = writeAndRead(picture, "a.goal").lines().toList();
    List<String> ranks = new ArrayList<>();
    Set<String> labels = new HashSet<>();
    List<String> sends = new ArrayList<>();
    List<String> receives = new ArrayList<>();

    assertThat(lines.getFirst()).isEqualTo("num_ranks 5");
    for (String text : lines.subList(1, lines.size())) {
      Matcher line = GOAL_LINE.matcher(text);
      assertThat(line.matches()).as(text).isTrue();
      if (line.group("rank") != null) {
        ranks.add(line.group("rank"));
        labels.clear();
      } else if (line.group("later") != null) {
        assertThat(labels).contains(line.group("later"), line.group("earlier"));
      } else if (line.group("label") != null) {
        assertThat(labels.add(line.group("label"))).isTrue();
        String contents = " " + line.group("tag") + " " + line.group("bytes");
        if ("send".equals(line.group("verb"))) {
          sends.add(ranks.getLast() + ">" + line.group("peer") + contents);
        } else if ("recv".equals(line.group("verb"))) {
          receives.add(line.group("peer") + ">" + ranks.getLast() + contents);
        }
      }
    }
    assertThat(ranks).containsExactly("0", "1", "2", "3", "4");
    assertThat(sends).doesNotHaveDuplicates().containsExactlyInAnyOrderElementsOf(receives);
    assertThat((long) sends.size()).isEqualTo(picture.drawings().getFirst().totals().messages());
  }

  @Test
  void goalPostsReceiveImmediatelyAndDefersReduction() throws IOException {
    var exchange =
        Algorithm.of(
            Collective.ALLREDUCE,
            "exchange",
            me -> {
              me.next().send(me.output());
              me.next().receiveAndReduce(me.output());
            });

    assertThat(writeAndRead(PictureFixtures.render(2, 1000, exchange), "a.goal"))
        .contains(
            """
            rank 0 {
            l1: send 1000b to 1 tag 0
            l2: recv 1000b from 1 tag 0
            l3: calc 40
            l3 requires l2
            l3 requires l1
            }
            """);
  }

  @ParameterizedTest
  @ValueSource(strings = {"barrier=dissemination", "bcast=binomial"})
  void goalOfARankWithoutStepsHasAnEvent(String spec) throws IOException {
    assertThat(writeAndRead(PictureFixtures.render(1, 8, spec), "a.goal"))
        .isEqualTo("num_ranks 1\n\nrank 0 {\nl1: calc 0\n}\n");
  }

  @Test
  void graphvizFindsEveryStepEdgeAndMessage() throws Exception {
    Picture picture = PictureFixtures.render(4, 64, "alltoallv=scattered:bblock=2,batch_size=1");
    Drawing drawing = picture.drawings().getFirst();
    long[] edges = {drawing.totals().messages()};
    drawing.forEachStep((_, step) -> edges[0] += step.after().size());

    List<String> plain = runGraphviz(picture, "-Tplain").lines().toList();

    assertThat(plain.stream().filter(line -> line.startsWith("node ")).count())
        .isEqualTo(drawing.stepCount());
    assertThat(plain.stream().filter(line -> line.startsWith("edge ")).count()).isEqualTo(edges[0]);
  }

  @Test
  void namesAreEscapedInEveryFormat() throws Exception {
    Picture picture = PictureFixtures.render(3, 8, PictureFixtures.METACHARACTER_ALGORITHM);
    String title = "bcast=" + PictureFixtures.METACHARACTER_NAME;

    assertThat(
            writeAndParseJson(picture)
                .getAsJsonArray("drawings")
                .get(0)
                .getAsJsonObject()
                .get("title")
                .getAsString())
        .isEqualTo(title);
    assertThat(parseXml(writeAndRead(picture, "a.svg")).getDocumentElement().getTextContent())
        .contains(title);
    assertThat(picture.toString()).contains(title);
    assertThat(parseXml(runGraphviz(picture, "-Tsvg")).getDocumentElement().getTextContent())
        .contains(title);
  }

  @Test
  void controlCharactersAreRemovedFromTextAndXml() throws Exception {
    Picture picture =
        PictureFixtures.render(1, 0, Algorithm.of(Collective.BARRIER, "a\033[2Jb\nc\0d", _ -> {}));

    assertThat(picture.toString()).startsWith("barrier=a [2Jb c d: 1 rank");
    assertThat(parseXml(writeAndRead(picture, "a.svg")).getDocumentElement().getTextContent())
        .contains("a [2Jb c d");
  }

  @Test
  void svgHasLanePerRankAndArrowPerMessage() throws Exception {
    Document figure =
        parseXml(
            writeAndRead(PictureFixtures.render(9, 8, "bcast=binomial", "bcast=chain"), "a.SVG"));

    assertThat(figure.getElementsByTagName("polygon").getLength()).isEqualTo(16);
    assertThat(figure.getDocumentElement().getTextContent())
        .contains("rank 8", "bcast=chain", "critical path");
  }

  @Test
  void jsonStatesItsVersionAndCoversEveryRank() throws IOException {
    JsonObject json = writeAndParseJson(PictureFixtures.render(7, 8, "bcast=binomial"));
    JsonObject drawing = json.getAsJsonArray("drawings").get(0).getAsJsonObject();

    assertThat(json.get("format").getAsString()).isEqualTo("tutti-picture");
    assertThat(json.get("version").getAsInt()).isEqualTo(2);
    assertThat(drawing.getAsJsonArray("ranks")).hasSize(7);
    assertThat(drawing.getAsJsonObject("totals").get("messages").getAsInt()).isEqualTo(6);
  }

  @Test
  void textTimelineIsTruncatedTo32Ranks() {
    assertThat(PictureFixtures.render(40, 8, "bcast=binomial").toString())
        .contains("39 messages", "rank 31 ", "and 8 more ranks")
        .doesNotContain("rank 32");
  }

  @Test
  void operationWithoutMessagesHasStepLegend() {
    assertThat(PictureFixtures.render(1, 8, "allreduce=ring").toString())
        .contains("= copy or pack", ". waiting")
        .doesNotContain("the program's own work");
  }

  @Test
  void failedWriteReportsCauseAndPreservesFile() throws IOException {
    Picture two = PictureFixtures.render(2, 8, "bcast=binomial", "bcast=chain");
    Path existingFile = Files.writeString(directory.resolve("kept.goal"), "mine");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> two.write(existingFile))
        .withMessageContaining("one operation");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> two.write(directory.resolve("a.png")))
        .withMessageContainingAll("a.png", ".html");
    assertThatThrownBy(() -> two.write(directory.resolve("missing/a.svg")))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("there is no directory");
    assertThat(existingFile).hasContent("mine");
    assertThat(directory.toFile().list()).containsExactly("kept.goal");
  }

  private String writeAndRead(Picture picture, String name) throws IOException {
    picture.write(directory.resolve(name));
    return Files.readString(directory.resolve(name));
  }

  private JsonObject writeAndParseJson(Picture picture) throws IOException {
    return JsonParser.parseString(writeAndRead(picture, "a.json")).getAsJsonObject();
  }

  private String runGraphviz(Picture picture, String format) throws Exception {
    Path file = directory.resolve("a.dot");
    picture.write(file);
    Process dot =
        new ProcessBuilder(PictureFixtures.findExecutable("dot").getPath(), format, file.toString())
            .start();
    String output = new String(dot.getInputStream().readAllBytes(), UTF_8);
    assertThat(dot.getErrorStream()).isEmpty();
    assertThat(dot.waitFor()).isZero();
    return output;
  }

  private static Document parseXml(String text) throws Exception {
    var factory = DocumentBuilderFactory.newInstance();
    factory.setFeature("http://apache.org/xml/features/nonvalidating/load-external-dtd", false);
    return factory.newDocumentBuilder().parse(new ByteArrayInputStream(text.getBytes(UTF_8)));
  }
}
