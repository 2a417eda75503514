package dev.tutti.aeron;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.aeron.common.HostTopology;
import dev.tutti.aeron.control.ControlAddress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostLimitsTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "8, 2, 64, 2, false",
    "8, 3, 64, 2, true",
    "8, 1, 7, 2, true",
    "1, 4, 4, 4, false",
    "1, 5, 4, 4, true",
    "1, 4, 0, 4, false"
  })
  void ranksAreComparedWithTheirPodsQuotaAndTheirNodesCores(
      int podCount, int ranksPerPod, int coreCount, int quota, boolean expected) {
    var lines =
        IntStream.range(0, podCount * ranksPerPod)
            .mapToObj(rank -> new HostIdentity(1, 2, 3, rank / ranksPerPod, List.of()))
            .map(host ->
                new BootstrapRecord(
                    TransportMode.AUTO, true, "", 0, host, new ControlAddress(0, new byte[0])))
            .map(BootstrapRecord::encode)
            .toList();
    assertThat(new JobRecords(lines).describeRank(1).isOversubscribed(coreCount, quota))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @EnabledOnOs(OS.LINUX)
  @CsvSource(
      delimiter = '|',
      value = {
        "0::/ | . | cpu.max | 200000 100000 | max 100000",
        "4:cpu,cpuacct:/ | cpu | cpu.cfs_quota_us | 200000 | -1"
      })
  void quotaGroupIsTheNearestCgroupWithAQuota(
      String linePrefix, String hierarchy, String fileName, String quota, String noQuota)
      throws IOException {
    for (String group : List.of("pod1", "pod2", "pod1/task", "unlimited")) {
      Path file = Files.createDirectories(directory.resolve(hierarchy, group)).resolve(fileName);
      Files.writeString(file, (group.matches("pod.") ? quota : noQuota) + "\n");
    }
    assertThat(findQuotaGroup(linePrefix + "pod1"))
        .isNotEmpty()
        .isEqualTo(findQuotaGroup(linePrefix + "pod1/task"))
        .isNotEqualTo(findQuotaGroup(linePrefix + "pod2"));
    assertThat(findQuotaGroup(linePrefix + "unlimited")).isEmpty();
  }

  private String findQuotaGroup(String membership) throws IOException {
    Path file = Files.writeString(directory.resolve("membership"), "3:cpuset:/pod2\n" + membership);
    return CpuLimits.findQuotaGroup(file, directory);
  }

  @Test
  void hostWithTooManyRanksIsRejected() {
    int[] leaders = IntStream.range(0, 513).map(rank -> rank < 256 ? 0 : 256).toArray();
    assertThatThrownBy(() -> new HostTopology(leaders, false))
        .hasMessageContainingAll("at most 256 ranks", "the host of rank 256");
  }
}
