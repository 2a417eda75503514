package dev.tutti.launch.check;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;

/**
 * Checks {@code ulimit -n} in advance. When the limit is reached later, the JDK reports a missing
 * class or a broken installation.
 */
public final class FileDescriptorLimit {
  private FileDescriptorLimit() {}

  /**
   * Opens and closes {@code count} descriptors, which is faster than loading the management beans.
   *
   * @param purpose the subject of the error message
   * @throws LaunchException if fewer are available
   */
  public static void requireAvailable(int count, String purpose) {
    var probes = new ArrayList<FileInputStream>();
    try {
      try {
        while (probes.size() < count) {
          probes.add(new FileInputStream("/dev/null"));
        }
      } finally {
        for (FileInputStream probe : probes) {
          probe.close();
        }
      }
    } catch (FileNotFoundException e) {
      throw new LaunchException(
          "%s needs %d more file descriptors, but only %d could be opened: %s. Raise ulimit -n."
              .formatted(purpose, count, probes.size(), e.getMessage()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
