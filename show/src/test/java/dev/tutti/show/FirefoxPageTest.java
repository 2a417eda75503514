package dev.tutti.show;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;

@Tag("integration")
class FirefoxPageTest extends AbstractPageTest {
  @Override
  Browser startBrowser(Path directory) {
    return Browser.startFirefox(directory);
  }
}
