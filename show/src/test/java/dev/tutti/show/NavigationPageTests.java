package dev.tutti.show;

import static dev.tutti.show.AlgorithmPageTests.WINDOW;
import static dev.tutti.show.PictureFixtures.render;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tutti.show.Browser.Bounds;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Moving through the page with the mouse and the keyboard. */
interface NavigationPageTests {
  String ZOOM_IN = "#timeline-zoom [aria-label='Zoom in']";

  Browser getBrowser();

  @Test
  default void sliderStepAndPlayAdvanceTime() {
    Browser browser = getBrowser();
    browser.open(render(8, 8, "bcast=binomial"));
    String end = browser.getText("#clock");

    browser.find("#time").sendKeys(Keys.HOME);
    assertThat(browser.getText("#clock")).isEqualTo("0 ns");
    assertThat(browser.count("#timeline .step.receive:not(.dimmed)")).isZero();
    browser.click("#next");
    assertThat(browser.getText("#clock")).isNotIn("0 ns", end);
    browser.click("#play");
    browser.find("#timeline .step.receive:not(.dimmed)");
    browser.find("#time").sendKeys(Keys.END);
    assertThat(browser.getText("#play")).isEqualTo("Play");
    assertThat(browser.getText("#clock")).isEqualTo(end);
  }

  @Test
  @Tag("integration")
  default void zoomedTimelineFollowsTheCursorAndCanBeDragged() {
    Browser browser = getBrowser();
    browser.open(render(8, 8, "bcast=chain"));
    List<Bounds> initialTicks = browser.listBounds("#timeline .time");
    Bounds timeline = browser.getBounds("#timeline");
    browser.click(ZOOM_IN);
    browser.press(Keys.ENTER, Keys.ENTER, Keys.ENTER, Keys.ENTER);

    for (int event = 0; event < 5; event++) {
      browser.click("#next");
      assertThat(browser.getBounds("#timeline .cursor")).matches(timeline::contains);
    }
    List<Bounds> zoomedTicks = browser.listBounds("#timeline .time");
    browser
        .pointAt(500, timeline.getCenterY())
        .clickAndHold()
        .moveByOffset(-130, 0)
        .release()
        .perform();
    assertThat(List.of(initialTicks, zoomedTicks, browser.listBounds("#timeline .time")))
        .doesNotHaveDuplicates();
    browser.click("#timeline-zoom button:last-child");
    assertThat(browser.listBounds("#timeline .time")).isEqualTo(initialTicks);
  }

  @Test
  @Tag("integration")
  default void zoomCentersTheSelectedStep() {
    Browser browser = getBrowser();
    browser.open(render(8, 1024, WINDOW));
    browser.click(browser.findByText("#timeline", "send to 3"));
    Bounds initial = browser.getBounds("#timeline .selection");

    browser.press("++++");
    Bounds zoomed = browser.getBounds("#timeline .selection");
    assertThat(zoomed).matches(browser.getBounds("#timeline")::contains);
    assertThat(zoomed.right() - zoomed.left())
        .isGreaterThan(4 * (initial.right() - initial.left()));

    browser.click("#steps [aria-label='Zoom in']");
    assertThat(browser.getBounds("#steps .vertex.selected").getCenterX())
        .isCloseTo(browser.getBounds("#steps .graph").getCenterX(), within(3.0));
  }

  @Test
  @Tag("integration")
  default void sinkBetweenTwoBarsCanBeClicked() {
    Browser browser = getBrowser();
    browser.open(render(8, 1024, WINDOW));
    browser.click("#steps .vertex.join");
    browser.click("#timeline-zoom button:last-child");
    Bounds sink = browser.getBounds("#timeline .selection");

    for (int offset : new int[] {-2, 1}) {
      browser.press(Keys.ESCAPE);
      browser.clickAt(sink.getCenterX() + offset, sink.getCenterY());
      assertThat(browser.getText("#inspector")).contains("A selective sink");
    }
  }

  @Test
  default void keyboardEntersMovesPansAndClears() {
    Browser browser = getBrowser();
    browser.open(render(4, 4096, "allreduce=ring"));

    browser.tabTo("#timeline");
    browser.press(Keys.ARROW_RIGHT, Keys.ARROW_DOWN);
    assertThat(browser.getText("#inspector")).contains("Rank 1, #0 as compiled", "send");
    browser.press(Keys.ENTER);
    assertThat(browser.getText("#inspector")).contains("Rank 2,", "receive+reduce");
    browser.press("++");
    List<Bounds> ticks = browser.listBounds("#timeline .time");
    browser.pressWithShift(Keys.ARROW_RIGHT);
    assertThat(browser.listBounds("#timeline .time")).isNotEqualTo(ticks);
    browser.press(Keys.ESCAPE);
    assertThat(browser.count("#timeline .selection")).isZero();
    assertThat(browser.hasFocus("#timeline")).isTrue();
  }

  @Test
  @Tag("integration")
  default void keyboardMovesThroughAGraphAndEnterKeepsTheFocus() {
    Browser browser = getBrowser();
    browser.open(render(4, 4096, "allreduce=ring"));

    browser.tabTo("#blocks button");
    browser.press(Keys.ENTER);
    assertThat(browser.hasFocus("#blocks [aria-pressed=true]")).isTrue();

    browser.tabTo("#written .graph");
    browser.press(Keys.ARROW_RIGHT);
    assertThat(browser.getText("#inspector")).contains("#0 as written");
    browser.press(Keys.ARROW_DOWN);
    assertThat(browser.getText("#inspector")).contains("Waits for\n#0 copy");
    double left = browser.getBounds("#written .vertex.selected").left();
    browser.pressWithShift(Keys.ARROW_LEFT);
    assertThat(browser.getBounds("#written .vertex.selected").left()).isGreaterThan(left);

    browser.tabTo("#inspector button");
    browser.press(Keys.ENTER);
    assertThat(browser.getText("#inspector")).contains("#0 as written");
    assertThat(browser.hasFocus("#inspector")).isTrue();
  }

  @Test
  @Tag("integration")
  default void switchKeepsTheRankAndReloadKeepsThemeAndSelection() {
    Browser browser = getBrowser();
    browser.open(render(8, 1024, "allreduce=halving_doubling", "allreduce=recexch:radix=8"));
    String initialColor = browser.find("body").getCssValue("background-color");
    browser.click(browser.findByText("#timeline", "rank 5"));
    assertThat(browser.count(".traffic-cell")).isEqualTo(8 * 3);

    browser.click("#drawings tbody tr:last-child");
    assertThat(browser.count(".traffic-cell")).isEqualTo(8 * 7);
    browser.click("#steps .vertex");
    browser.click("#theme");
    browser.waitUntil("location.hash.includes('steps=')");
    browser.reload();

    assertThat(browser.getText("#title")).isEqualTo("allreduce=recexch:radix=8");
    assertThat(browser.getText("#inspector")).contains("Rank 5, #0 as compiled");
    assertThat(browser.find("body").getCssValue("background-color")).isNotEqualTo(initialColor);
    browser.click("#theme");
  }
}
