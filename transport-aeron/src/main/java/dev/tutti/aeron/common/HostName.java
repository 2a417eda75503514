package dev.tutti.aeron.common;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** This host's name, for error messages. */
public final class HostName {
  private HostName() {}

  /** Not {@code InetAddress.getLocalHost()}, which may block on a name server. */
  public static String read() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException e) {
      return "its host";
    }
  }
}
