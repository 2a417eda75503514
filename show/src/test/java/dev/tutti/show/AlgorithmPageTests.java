package dev.tutti.show;

import static dev.tutti.show.Browser.VIEWPORT;
import static dev.tutti.show.PictureFixtures.render;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.algorithms.Catalogue;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.show.Browser.Bounds;
import dev.tutti.show.model.DrawnStep;
import dev.tutti.show.model.TextFormat;
import dev.tutti.simulate.LogGP;
import dev.tutti.simulate.Simulator;
import dev.tutti.verify.Scenario;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.Keys;

/** What the page of an algorithm shows. */
interface AlgorithmPageTests {
  String WINDOW = "alltoallv=scattered:bblock=4,batch_size=2";

  Browser getBrowser();

  @Test
  default void inspectorExplainsSinksAndMessages() {
    Browser browser = getBrowser();
    browser.open(render(8, 1024, WINDOW));

    browser.click("#written .vertex.join");
    assertThat(browser.getText("#inspector"))
        .contains("A selective sink moves no data", "Waits for", "#1 send to 7", "Holds up");
    assertThat(browser.getText("#written .vertex")).contains("#1 · to 7");
    assertThat(browser.getText("#steps .counterpart")).contains("selective sink");

    browser.click(browser.findByText("#timeline", "send to 0"));
    assertThat(browser.getText("#inspector"))
        .contains("Rank 1,", "rank 0", "1,024", "message ← in0[0..1024)");
    assertThat(browser.getText("#steps .vertex.selected")).contains("to 0");

    browser.click("#inspector dd button");
    assertThat(browser.getText("#inspector")).contains("Rank 0,", "out1[0..1024) ← message");
  }

  @Test
  default void blockShowsItsRouteAndReductionOrder() {
    Browser browser = getBrowser();
    browser.open(render(4, 8, "allreduce=recursive_doubling"));
    assertThat(browser.count("#timeline .dimmed")).isZero();
    String criticalColor = browser.find("#legend .critical").getCssValue("stroke");

    browser.click("#blocks button");

    assertThat(browser.getText("#formula")).isEqualTo("((r0 ∘ r1) ∘ (r2 ∘ r3))");
    assertThat(browser.find("#formula").getDomAttribute("title")).contains("r3.in[0]");
    assertThat(browser.getText("#route"))
        .contains("rank 3: send to 2", "rank 2: send to 0")
        .doesNotContain("rank 0: send");
    assertThat(browser.count("#timeline .dimmed")).isPositive();
    assertThat(browser.getText("#legend")).contains("route of the block");
    assertThat(browser.find("#timeline .route").getCssValue("stroke")).isNotEqualTo(criticalColor);

    browser.click(browser.findByText("#route", "rank 2: send to 0"));
    assertThat(browser.getText("#inspector")).contains("which the earlier step writes");
  }

  @Test
  default void faultOnEveryRankIsOneFindingThatMarksEveryRankAndBothGraphs() {
    Browser browser = getBrowser();
    browser.open(render(12, 8, PictureFixtures.UNMATCHED));

    assertThat(browser.listTexts(".finding"))
        .singleElement()
        .asString()
        .contains("has no send", "PictureFixtures.java:", "60 times, on ranks 0-11");
    assertThat(browser.getText("#totals")).contains("never ends");
    assertThat(browser.listBounds("#timeline .rank-fault"))
        .hasSize(12)
        .allMatch(VIEWPORT::contains);
    assertThat(browser.count("#written .has-finding")).isEqualTo(5);

    browser.click(".finding button");
    assertThat(browser.count("#steps .has-finding.selected")).isOne();
    assertThat(browser.getText("#inspector")).contains("never started", "PictureFixtures.java:");
  }

  @Test
  @Tag("integration")
  default void manyFindingsLeaveTheTimelineOnScreenAndLinkScrollsToTheStep() {
    Browser browser = getBrowser();
    var algorithm =
        Algorithm.of(
            Collective.BARRIER,
            "late_faults",
            me -> {
              if (me.rank() == 300) {
                me.peer(0).awaitSignal();
                me.peer(1).awaitSignal();
                me.peer(2).awaitSignal();
                me.peer(3).awaitSignal();
                me.peer(4).awaitSignal();
                me.peer(5).awaitSignal();
              }
            });
    browser.open(render(320, 0, algorithm));
    assertThat(browser.getText("#notices h2")).isEqualTo("6 findings");
    assertThat(browser.getBounds("#timeline").top()).isLessThan(Browser.HEIGHT / 2.0);

    browser.click(".finding:last-child button");

    assertThat(browser.getBounds("#timeline .selection")).matches(VIEWPORT::contains);
  }

  @Test
  @Tag("integration")
  default void blockThatIsNeverWrittenIsListed() {
    Browser browser = getBrowser();
    browser.open(render(4, 8, PictureFixtures.SHORT_RING));

    browser.click(".finding button");

    assertThat(browser.listTexts("#blocks button"))
        .hasSize(4)
        .contains("✕ out[8..16) never written");
    assertThat(browser.getText("#expected")).isEqualTo("r1.in[0]");
  }

  @Test
  default void namesAreEscaped() {
    Browser browser = getBrowser();
    Algorithm algorithm = PictureFixtures.METACHARACTER_ALGORITHM;
    browser.open(render(2, 8, algorithm, algorithm));

    assertThat(browser.getText("#title")).isEqualTo("bcast=" + PictureFixtures.METACHARACTER_NAME);
    assertThat(browser.count("b")).isZero();
  }

  @Test
  @Tag("integration")
  default void curvesHaveAReadoutAndMarkTheirCrossing() {
    Browser browser = getBrowser();
    browser.open(render(8, 1024, "allreduce=ring", "allreduce=recursive_doubling"));

    String crossing = browser.getText("#curves .crossing");
    assertThat(crossing).matches("≈ [\\d.]+ KiB");
    double bytes = 1024 * Double.parseDouble(crossing.split(" ", -1)[1]);
    assertThat(predictNs("ring", 0.9 * bytes))
        .isGreaterThan(predictNs("recursive_doubling", 0.9 * bytes));
    assertThat(predictNs("ring", 1.1 * bytes))
        .isLessThan(predictNs("recursive_doubling", 1.1 * bytes));
    assertThat(browser.getText("#crossings")).contains("allreduce=ring is faster than");

    browser.click(browser.findByText("#curves", "2 KiB"));
    assertThat(browser.getText("#curve-readout"))
        .contains("At 2 KiB", TextFormat.formatDuration(predictNs("ring", 2048)));
    browser.press(Keys.ARROW_RIGHT);
    assertThat(browser.getText("#curve-readout")).contains("At 4 KiB");
  }

  private static double predictNs(String allreduce, double bytes) {
    var scenario =
        Scenario.of(Catalogue.parse("allreduce=" + allreduce), 8, (long) bytes / 64 * 64);
    return Simulator.simulate(scenario.ensemble(), LogGP.SHARED_MEMORY).totalNs();
  }

  @Test
  @Tag("integration")
  default void noTextIsCutOff() {
    Browser browser = getBrowser();
    Algorithm ring = Catalogue.parse("allreduce=ring");
    String longName = "a_name_that_is_much_wider_than_any_legend".repeat(4) + "_differs_here";
    browser.open(
        render(
            4,
            4096,
            ring,
            Algorithm.of(Collective.ALLREDUCE, longName, me -> me.copy(me.input(), me.output()))));
    browser.click("#drawings tbody tr");
    browser.click("#blocks button");

    List<Bounds> boxes = browser.listBounds(".vertex rect");
    List<Bounds> texts = browser.listBounds(".vertex text");
    assertThat(browser.getText("#steps")).contains("receive+reduce");
    assertThat(IntStream.range(0, texts.size()))
        .allMatch(i -> boxes.get(i / 2).contains(texts.get(i)));
    assertThat(browser.listBounds("#traffic, #traffic-reading")).allMatch(VIEWPORT::contains);
    assertThat(browser.listBounds("#curve-readout button"))
        .hasSize(2)
        .allMatch(browser.getBounds("#scaling")::contains);
    assertThat(browser.evaluateNumber("document.documentElement.scrollWidth"))
        .isLessThanOrEqualTo(Browser.WIDTH);
  }

  @Test
  @Tag("integration")
  default void graphsRefitWhenTheWindowShrinks() {
    Browser browser = getBrowser();
    browser.open(render(4, 4096, "allreduce=ring"));
    double initialRight = browser.getBounds("#steps .graph > g").right();
    try {
      browser.setViewportWidth(950);
      browser.waitUntil("document.querySelector('.panes.stacked')");

      assertThat(browser.getBounds("#steps .graph > g"))
          .matches(browser.getBounds("#steps .graph")::contains)
          .matches(graph -> graph.right() < initialRight);
    } finally {
      browser.setViewportWidth(Browser.WIDTH);
    }
  }

  @Test
  @Tag("integration")
  default void trafficOf1024RanksIsVisible() {
    Browser browser = getBrowser();
    browser.open(render(1024, 8, "bcast=chain"));
    List<Bounds> cells = browser.listBounds(".traffic-cell");
    assertThat(cells).hasSize(2 * 64 - 1).allMatch(cell -> cell.right() - cell.left() >= 3);

    browser.pointAt(cells.getFirst().getCenterX(), cells.getFirst().getCenterY()).perform();

    assertThat(browser.getText("#traffic-reading"))
        .isEqualTo("ranks 0-15 → ranks 0-15: 120 B in 15 messages");
  }

  @Test
  @Tag("integration")
  default void ringOf64RanksIsSmallAndOpens() {
    Browser browser = getBrowser();
    Path file = browser.open(render(64, 65536, "allreduce=ring"));

    assertThat(file.toFile().length()).isLessThan(4_000_000);
    assertThat(browser.getText("#totals")).contains("8,064");
    assertThat(browser.getBounds("#timeline")).matches(VIEWPORT::contains);
    assertThat(browser.count(".vertex")).as("before the graphs are in view").isZero();

    browser.click("#written h3");
    browser.find("#steps .vertex");
    assertThat(browser.count("#steps .vertex")).isEqualTo(4 * 63);
  }

  @Test
  default void eachStepIsInTheFirstRowBelowItsPredecessors() {
    Browser browser = getBrowser();
    Picture picture = render(12, 1024, "allreduce=halving_doubling");
    browser.open(picture);
    List<DrawnStep> steps = picture.drawings().getFirst().ranks().getFirst().steps();
    List<Bounds> boxes = browser.listBounds("#steps .vertex .kind");
    List<Long> tops = boxes.stream().map(box -> Math.round(box.getCenterY() / 4)).toList();
    List<Long> rowTops = tops.stream().distinct().sorted().toList();

    assertThat(boxes).hasSameSizeAs(steps).doesNotHaveDuplicates();
    for (int step = 0; step < steps.size(); step++) {
      int expectedRow =
          steps.get(step).after().stream()
              .mapToInt(edge -> rowTops.indexOf(tops.get(edge.step())) + 1)
              .max()
              .orElse(0);
      assertThat(rowTops.indexOf(tops.get(step))).isEqualTo(expectedRow);
    }
  }

  @ParameterizedTest
  @Tag("integration")
  @CsvSource({"1500, 1500", "1501, 0"})
  default void graphIsLaidOutUpToTheDepthLimit(int depth, int expectedVertexCount) {
    Browser browser = getBrowser();
    Algorithm.Body fences = me -> IntStream.range(0, depth).forEach(_ -> me.fence());
    browser.open(render(1, 0, Algorithm.of(Collective.BARRIER, "fences", fences)));

    assertThat(browser.count("#written .vertex")).isEqualTo(expectedVertexCount);
    assertThat(browser.getText("#written svg").contains("Too large"))
        .isEqualTo(expectedVertexCount == 0);
  }
}
