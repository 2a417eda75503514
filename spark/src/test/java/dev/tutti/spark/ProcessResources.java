package dev.tutti.spark;

import java.io.IOException;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * What a process holds, on Linux.
 *
 * @param tuttiThreads the names of Tutti's threads
 * @param tuttiMappings the mappings of Tutti's shared memory files
 */
record ProcessResources(
    long processId,
    List<String> tuttiThreads,
    List<String> tuttiMappings,
    int descriptorCount,
    long heapBytes)
    implements Serializable {
  private static final String LISTEN_STATE = "0A";

  /** Measures this process, after a full collection. */
  static ProcessResources measure() throws IOException {
    System.gc();
    long processId = ProcessHandle.current().pid();
    return new ProcessResources(
        processId,
        Thread.getAllStackTraces().keySet().stream()
            .map(Thread::getName)
            .filter(name -> name.startsWith("tutti"))
            .toList(),
        Files.readAllLines(Path.of("/proc/self/maps")).stream()
            .filter(line -> line.contains("/tutti-rank-"))
            .toList(),
        listDescriptorTargets(processId).size(),
        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
  }

  /** The local addresses of TCP listeners and UDP sockets, in the kernel's hexadecimal form. */
  static List<String> listListenAddresses(long processId) throws IOException {
    List<String> targets = listDescriptorTargets(processId);
    var addresses = new ArrayList<String>();
    for (String protocol : List.of("tcp", "tcp6", "udp", "udp6")) {
      Path table = Path.of("/proc/net", protocol);
      for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
        String[] fields = line.strip().split("\\s+", -1);
        if (targets.contains("socket:[" + fields[9] + "]")
            && (protocol.startsWith("udp") || fields[3].equals(LISTEN_STATE))) {
          addresses.add(fields[1].substring(0, fields[1].indexOf(':')));
        }
      }
    }
    return addresses;
  }

  private static List<String> listDescriptorTargets(long processId) throws IOException {
    var targets = new ArrayList<String>();
    try (var descriptors = Files.newDirectoryStream(Path.of("/proc/" + processId + "/fd"))) {
      for (Path descriptor : descriptors) {
        try {
          targets.add(Files.readSymbolicLink(descriptor).toString());
        } catch (NoSuchFileException _) {
          // It was closed after the listing.
        }
      }
    }
    return targets;
  }
}
