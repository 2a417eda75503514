package dev.tutti.show;

import java.nio.file.Path;

class ChromiumPageTest extends AbstractPageTest {
  @Override
  Browser startBrowser(Path directory) {
    return Browser.startChromium(directory);
  }
}
