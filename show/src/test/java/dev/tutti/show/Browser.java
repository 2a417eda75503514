package dev.tutti.show;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.firefox.FirefoxDriver;
import org.openqa.selenium.firefox.FirefoxOptions;
import org.openqa.selenium.firefox.GeckoDriverService;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.remote.RemoteWebDriver;

/** A headless browser with a viewport of 1280 × 720, driven by real clicks and keys. */
final class Browser {
  static final int WIDTH = 1280;
  static final int HEIGHT = 720;

  /** A rectangle in the viewport, in pixels. */
  record Bounds(double left, double top, double right, double bottom) {
    double getCenterX() {
      return (left + right) / 2;
    }

    double getCenterY() {
      return (top + bottom) / 2;
    }

    boolean contains(Bounds other) {
      return left <= other.left + 1
          && top <= other.top + 1
          && right >= other.right - 1
          && bottom >= other.bottom - 1;
    }
  }

  static final Bounds VIEWPORT = new Bounds(0, 0, WIDTH, HEIGHT);

  private final RemoteWebDriver driver;
  private final Path directory;
  private int pageCount;

  private Browser(RemoteWebDriver driver, Path directory) {
    this.driver = driver;
    this.directory = directory;
    driver.manage().timeouts().implicitlyWait(Duration.ofSeconds(30));
    setViewportWidth(WIDTH);
  }

  static Browser startChromium(Path directory) {
    var options = new ChromeOptions().setBinary(PictureFixtures.findExecutable("chromium"));
    options.addArguments(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
    var service =
        new ChromeDriverService.Builder()
            .usingDriverExecutable(PictureFixtures.findExecutable("chromedriver"));
    return new Browser(new ChromeDriver(service.build(), options), directory);
  }

  static Browser startFirefox(Path directory) {
    var options =
        new FirefoxOptions()
            .setBinary(PictureFixtures.findExecutable("firefox-esr").toPath())
            .addArguments("--headless");
    var service =
        new GeckoDriverService.Builder()
            .usingDriverExecutable(PictureFixtures.findExecutable("geckodriver"));
    return new Browser(new FirefoxDriver(service.build(), options), directory);
  }

  void quit() {
    driver.quit();
  }

  Path getDirectory() {
    return directory;
  }

  void setViewportWidth(int width) {
    var window = driver.manage().window();
    window.setSize(new Dimension(width, HEIGHT));
    int frameWidth = width - (int) evaluateNumber("innerWidth");
    int frameHeight = HEIGHT - (int) evaluateNumber("innerHeight");
    window.setSize(new Dimension(width + frameWidth, HEIGHT + frameHeight));
    waitUntil("innerWidth === %d && innerHeight === %d".formatted(width, HEIGHT));
  }

  /** Writes {@code picture} to a new file, opens it, and returns the file. */
  Path open(Picture picture) {
    Path file = directory.resolve("page-" + ++pageCount + ".html");
    picture.write(file);
    driver.get(file.toUri().toString());
    awaitPage();
    return file;
  }

  void reload() {
    driver.navigate().refresh();
    awaitPage();
  }

  private void awaitPage() {
    find("#inspector h2");
    driver.executeScript(
        "window.errors = []; addEventListener('error', (event) => errors.push(event.message))");
  }

  void goBack() {
    driver.navigate().back();
  }

  /** Only Chromium's driver gives access to the console. */
  void assertNoErrors() {
    assertThat((List<?>) driver.executeScript("return window.errors ?? []")).isEmpty();
    if (driver instanceof ChromeDriver) {
      assertThat(driver.manage().logs().get(LogType.BROWSER).getAll()).isEmpty();
    }
  }

  WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  WebElement findByText(String within, String text) {
    return find(within).findElement(By.xpath(".//*[text()='" + text + "']"));
  }

  /** Clicks whatever is on top at the element's center, as a user would. */
  void click(WebElement element) {
    // With 'nearest', Firefox reveals only the top edge of an SVG group.
    driver.executeScript(
        "arguments[0].scrollIntoView({ block: arguments[0].matches('g') ? 'center' : 'nearest' })",
        element);
    new Actions(driver, Duration.ZERO).moveToElement(element).click().perform();
  }

  void click(String selector) {
    click(find(selector));
  }

  void clickAt(double x, double y) {
    pointAt(x, y).click().perform();
  }

  Actions pointAt(double x, double y) {
    return new Actions(driver, Duration.ZERO)
        .moveToLocation((int) Math.round(x), (int) Math.round(y));
  }

  /** Sends keys to the element that has the focus. */
  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  void pressWithShift(CharSequence key) {
    new Actions(driver).keyDown(Keys.SHIFT).sendKeys(key).keyUp(Keys.SHIFT).perform();
  }

  /** Presses Tab until the focus is on an element that matches {@code selector}. */
  void tabTo(String selector) {
    for (int count = 0; !hasFocus(selector); count++) {
      assertThat(count).as("presses of Tab to reach %s", selector).isLessThan(60);
      press(Keys.TAB);
    }
  }

  boolean hasFocus(String selector) {
    return (Boolean)
        driver.executeScript("return document.activeElement.matches(arguments[0])", selector);
  }

  String getText(String selector) {
    return String.join("\n", listTexts(selector));
  }

  /** Returns the text of every match, including text that is scrolled out of view. */
  List<String> listTexts(String selector) {
    return this.<String>mapMatches(selector, "each.innerText ?? each.textContent");
  }

  int count(String selector) {
    return mapMatches(selector, "0").size();
  }

  Bounds getBounds(String selector) {
    return listBounds(selector).getFirst();
  }

  List<Bounds> listBounds(String selector) {
    return this.<Map<String, Number>>mapMatches(selector, "each.getBoundingClientRect().toJSON()")
        .stream()
        .map(box ->
            new Bounds(
                box.get("left").doubleValue(),
                box.get("top").doubleValue(),
                box.get("right").doubleValue(),
                box.get("bottom").doubleValue()))
        .toList();
  }

  double evaluateNumber(String expression) {
    return ((Number) driver.executeScript("return " + expression)).doubleValue();
  }

  /** Fails after the driver's script timeout. */
  void waitUntil(String condition) {
    driver.executeAsyncScript(
        "const poll = () => (%s) ? arguments[0]() : requestAnimationFrame(poll); poll()"
            .formatted(condition));
  }

  /** Evaluates {@code expression} for each match, after the page's pending redraws. */
  @SuppressWarnings("unchecked") // The caller knows the expression's type.
  private <T> List<T> mapMatches(String selector, String expression) {
    return (List<T>)
        driver.executeAsyncScript(
            """
            requestAnimationFrame(() => arguments[1](
              [...document.querySelectorAll(arguments[0])].map((each) => %s)))
            """
                .formatted(expression),
            selector);
  }
}
