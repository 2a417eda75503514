package dev.tutti.aeron.ipc;

import static dev.tutti.aeron.common.HostTopology.MAX_LOCAL_RANK_COUNT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.aeron.common.EmbeddedMediaDriver;
import dev.tutti.aeron.common.FirstErrorHandler;
import dev.tutti.shaded.agrona.CloseHelper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IpcChannelsTest {
  /** Each rank finds the driver under a name of its own, and so has a client, as a process does. */
  @Test
  void requestsOfAFullHostFitTheCommandBufferOfAPausedDriver(@TempDir Path root)
      throws IOException {
    int[] localRanks = IntStream.range(0, MAX_LOCAL_RANK_COUNT).toArray();
    var errorHandler = new FirstErrorHandler();
    var context = IpcLink.createDriverContext(localRanks.length, 64 << 10);
    var opened = new ArrayList<IpcChannels>();
    try (var _ = new EmbeddedMediaDriver(context, root.resolve("driver"), errorHandler)) {
      try {
        for (int rank : localRanks) {
          Path alias = Files.createSymbolicLink(root.resolve("alias" + rank), Path.of("driver"));
          opened.add(new IpcChannels(alias, rank, localRanks.length, localRanks, errorHandler));
          assertThat(opened.getLast().pollOpened()).isFalse();
          assertThat(opened.getLast().pollOpened()).isFalse();
        }
      } finally {
        CloseHelper.closeAll(opened);
      }
    }
    assertThat(errorHandler.hasError()).isFalse();
  }
}
