package dev.tutti.show;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Runs all tests of the page in one browser. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class AbstractPageTest implements AlgorithmPageTests, NavigationPageTests, TracePageTests {
  private Browser browser;

  abstract Browser startBrowser(Path directory);

  @Override
  public Browser getBrowser() {
    return browser;
  }

  @BeforeAll
  void setUpBrowser(@TempDir Path directory) {
    browser = startBrowser(directory);
  }

  @AfterEach
  void assertNoErrors() {
    browser.assertNoErrors();
  }

  @AfterAll
  void stopBrowser() {
    if (browser != null) {
      browser.quit();
    }
  }
}
