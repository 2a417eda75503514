package dev.tutti.aeron;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The two limits that Linux puts on a process's CPU time: a set of cores, and a cgroup's quota. */
final class CpuLimits {
  private static final String MASK_LABEL = "Cpus_allowed:";

  private CpuLimits() {}

  /** The hexadecimal mask of the cores that this process may run on, or "" if it is unknown. */
  static String readCoreMask() {
    try {
      for (var line : Files.readAllLines(Path.of("/proc/self/status"), ISO_8859_1)) {
        if (line.startsWith(MASK_LABEL)) {
          return line.substring(MASK_LABEL.length());
        }
      }
    } catch (IOException _) {
      // Not Linux.
    }
    return "";
  }

  /** Returns 0 if it is unknown. */
  static int countAllowedCores() {
    int count = 0;
    for (char digit : readCoreMask().toCharArray()) {
      count += Integer.bitCount(Math.max(0, Character.digit(digit, 16)));
    }
    return count;
  }

  /** Identifies the cgroup whose quota limits this process, or is "" if none does. */
  static String findQuotaGroup() {
    return Runtime.getRuntime().availableProcessors() < countAllowedCores()
        ? findQuotaGroup(Path.of("/proc/self/cgroup"), Path.of("/sys/fs/cgroup"))
        : "";
  }

  /** The identity is the inode, because every container may see its cgroup under the same path. */
  static String findQuotaGroup(Path membershipFile, Path mountPoint) {
    try {
      for (String line : Files.readAllLines(membershipFile, ISO_8859_1)) {
        String[] fields = line.split(":/?", 3);
        boolean isVersion2 = fields.length == 3 && fields[1].isEmpty();
        if (isVersion2 || (fields.length == 3 && List.of(fields[1].split(",")).contains("cpu"))) {
          Path root = isVersion2 ? mountPoint : mountPoint.resolve("cpu");
          for (Path group = root.resolve(fields[2]).normalize();
              group != null && group.startsWith(root);
              group = group.getParent()) {
            if (hasQuota(group.resolve(isVersion2 ? "cpu.max" : "cpu.cfs_quota_us"))) {
              return Files.getAttribute(group, "unix:ino").toString();
            }
          }
        }
      }
    } catch (IOException _) {
      // Ranks that share cores are then assumed to share the quota too.
    }
    return "";
  }

  /** The file starts with "max" or "-1" if there is no quota. */
  private static boolean hasQuota(Path file) throws IOException {
    return Files.isReadable(file) && Files.readString(file).matches("(?s)\\d.*");
  }
}
