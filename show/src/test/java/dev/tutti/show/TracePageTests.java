package dev.tutti.show;

import static dev.tutti.show.Browser.VIEWPORT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.show.render.DrawingFile;
import dev.tutti.trace.TraceAssembler;
import dev.tutti.trace.TraceFixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** What the page of a trace shows. */
interface TracePageTests {
  String NUMBERS = "#operation-table td.number";

  Browser getBrowser();

  private void openTraceOfTwoHosts() throws IOException {
    Path directory = Files.createTempDirectory(getBrowser().getDirectory(), "trace");
    getBrowser().open(TraceAssembler.render(TraceFixtures.assembleTraceOfTwoHosts(directory)));
  }

  @Test
  default void hungJobOpensOnItsWaitForGraph() throws IOException {
    Browser browser = getBrowser();
    openTraceOfTwoHosts();

    assertThat(browser.listBounds(".wait-group, .wait-edge, #unmatched li"))
        .hasSize(7)
        .allMatch(VIEWPORT::contains);
    assertThat(browser.getText(".wait-group:not(.cause)"))
        .contains("ranks 0-2 on node-a, node-b wait for rank 3", "#62 barrier()", "Solver.java:22");
    assertThat(browser.getText(".wait-group.cause"))
        .contains("rank 3 on node-b is in no recorded call");
    assertThat(browser.getText("#unmatched")).contains("8 B from rank 3 to rank 0", "tag 7");
    assertThat(browser.getText("#timeline .tick")).contains("node-a: rank 0", "node-b: rank 2");

    browser.click(".wait-group:not(.cause) button");
    browser.click(".finding button");
    assertThat(browser.getText("#inspector")).contains("rank 3", "never started");
  }

  @Test
  default void everyOperationOpensAndBackReturnsToTheRun() {
    Browser browser = getBrowser();
    browser.open(TraceFixtures.renderRepeatedTrace(60));
    assertThat(browser.getText("#notices")).contains("waited most for rank 0: 25% of the run");

    browser.tabTo("#timeline");
    browser.press(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, Keys.ENTER);
    assertThat(browser.getText("#title")).isEqualTo("#2 bcast");
    assertThat(browser.getText("#waiting")).contains("rank 1");
    browser.press(Keys.ARROW_RIGHT, Keys.ENTER);
    assertThat(browser.getText("#inspector")).contains("Rank 1,", "from 101 ns, for 10 ns");

    browser.goBack();
    browser.waitUntil("document.title.startsWith('run.json')");
    assertThat(browser.count(NUMBERS)).isEqualTo(2);
  }

  @Test
  @Tag("integration")
  default void tableIsGroupedSortedAndFiltered() {
    Browser browser = getBrowser();
    browser.open(TraceFixtures.renderRepeatedTrace(60));
    assertThat(browser.listTexts("td.site")).containsExactly("Even.java:1", "Odd.java:2");
    assertThat(browser.listTexts("td.count")).containsOnly("30");
    assertThat(browser.listTexts("td.awaited")).containsExactly("rank 0", "rank 1");

    browser.click(browser.findByText("#operation-table", "Odd.java:2"));
    assertThat(browser.listTexts(NUMBERS)).hasSize(30).startsWith("60", "58");
    browser.click("#operation-table [data-key=duration]");
    assertThat(browser.listTexts(NUMBERS)).startsWith("2", "4");
    assertThat(browser.hasFocus("[data-key=duration]")).isTrue();

    browser.click("#scope button");
    browser.click("#grouped");
    assertThat(browser.getText("#operation-count")).startsWith("50 of 60 operations");
    browser.click("#operation-count button");
    assertThat(browser.count(NUMBERS)).isEqualTo(60);
    browser.find("#filter").sendKeys("even.JAVA");
    assertThat(browser.listTexts("td.site")).hasSize(30).containsOnly("Even.java:1");

    browser.click("#operation-table tbody tr:last-child");
    assertThat(browser.getText("#title")).isEqualTo("#59 bcast");
    browser.goBack();
    browser.waitUntil("document.title.startsWith('run.json')");
    assertThat(browser.count(NUMBERS)).isEqualTo(30);
  }

  @Test
  @Tag("integration")
  default void concurrentOperationsCountOnceAndTheirLabelsDoNotOverlap() {
    Browser browser = getBrowser();
    browser.open(TraceFixtures.renderConcurrentTrace());

    assertThat(browser.listTexts("td.count, td.duration, td.wait"))
        .containsExactly("10", "1.12 µs", "1 µs");
    assertThat(browser.count("#timeline .label"))
        .as("at most 4 rows on ranks 1 and 2")
        .isBetween(1, 8);
  }

  @Test
  @Tag("integration")
  default void lateRankLeadsToItsWorstOperations() {
    Browser browser = getBrowser();
    browser.open(TraceFixtures.renderRepeatedTrace(60));

    browser.click(browser.findByText("#waiting", "rank 1"));
    assertThat(browser.listTexts(NUMBERS)).startsWith("60", "58");
    assertThat(browser.getBounds(NUMBERS)).matches(VIEWPORT::contains);

    browser.press(Keys.ENTER);
    assertThat(browser.getText("#title")).isEqualTo("#60 bcast");
    assertThat(browser.hasFocus("#timeline")).isTrue();
  }

  @Test
  @Tag("integration")
  default void operationBeyondTheLimitSaysWhyItHasNoSteps() {
    Browser browser = getBrowser();
    browser.open(TraceFixtures.renderTraceBeyondLimits());

    browser.click("#grouped");
    browser.click("#operation-table tbody tr:last-child");

    assertThat(browser.getText("#title")).isEqualTo("#2 bcast");
    assertThat(browser.getText("#notices")).contains("--operation 2");
  }

  @Test
  @Tag("integration")
  default void overwrittenHistoryIsShaded() {
    Browser browser = getBrowser();
    browser.open(TraceFixtures.renderOverwrittenTrace());

    assertThat(browser.listTexts("#timeline text")).containsOnlyOnce("history omitted");
    assertThat(browser.getText("#legend")).contains("history omitted");
  }

  @Test
  @Tag("integration")
  default void callOfABatchIsHighlighted() throws IOException {
    Browser browser = getBrowser();
    openTraceOfTwoHosts();
    browser.find("#filter").sendKeys("batch");
    browser.click("#operation-table tbody tr");
    assertThat(browser.listTexts("#calls button"))
        .containsExactly(
            "call 1: allreduce(64 × FLOAT64, SUM)", "call 2: bcast(4096 × INT32, root 0)");

    browser.click("#calls button:last-child");
    assertThat(browser.count("#steps .vertex.dimmed")).isPositive();
    browser.click("#steps .vertex:not(.dimmed)");

    assertThat(browser.getText("#inspector")).containsPattern("In batch\\s+calls? (1[-, ]+)?2");
  }

  @Test
  @Tag("integration")
  default void pageOpensOnTheLastAttemptAndListsAll() {
    Browser browser = getBrowser();
    browser.open(TraceFixtures.renderTwoAttempts());
    assertThat(browser.getText("#title")).isEqualTo("run.json, attempt 1");
    browser.click(browser.findByText("#timeline", "#3 bcast"));
    assertThat(browser.getText("#title")).isEqualTo("#3 bcast");

    browser.click("#drawings tbody tr");

    assertThat(browser.getText("#heading")).contains("attempt 0", "2 operations");
  }

  @Test
  @Tag("integration")
  default void savedPictureOfVersion1Opens() throws IOException {
    Browser browser = getBrowser();
    Path sample = TraceFixtures.copySample(browser.getDirectory(), "drawing-v1-trace.json");
    browser.open(new Picture(DrawingFile.read(sample)));
    assertThat(browser.count("#drawings tbody tr")).isEqualTo(4);

    browser.tabTo("#timeline");
    browser.press(Keys.ARROW_RIGHT, Keys.ENTER);
    assertThat(browser.getText("#title")).startsWith("#1 allreduce");

    browser.click("#drawings tbody tr:last-child");
    assertThat(browser.getText("#timeline text")).contains("never started");
  }
}
