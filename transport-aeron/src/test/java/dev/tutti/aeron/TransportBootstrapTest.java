package dev.tutti.aeron;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.aeron.common.InterfaceInfo;
import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.aeron.common.TransportException;
import dev.tutti.aeron.control.ControlAddress;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TransportBootstrapTest {
  @TempDir(factory = SharedMemoryTempDirFactory.class)
  Path directory;

  @AfterEach
  void assertNoFilesRemain() {
    assertThat(directory).isEmptyDirectory();
  }

  private TransportOptions createOptions(TransportMode mode) {
    return TransportTestJob.createOptions(mode, directory);
  }

  private static void assertAllRanksFail(
      IntFunction<TransportOptions> options, String... fragments) {
    var job = new TransportTestJob(3);
    job.forEachRank(rank ->
        assertThatThrownBy(() -> job.connect(rank, options.apply(rank)))
            .isInstanceOf(TransportException.class)
            .hasMessageContainingAll(fragments));
  }

  @Test
  void oneRankNeedsNoExchangeAndNoFile() {
    try (var transport = AeronTransport.connect(0, 1, null, createOptions(TransportMode.UDP))) {
      assertThat(directory).isEmptyDirectory();
      assertThat(transport.poll(null) + transport.maintain(null, 0)).isZero();
      transport.getSharedMemory().free(transport.getSharedMemory().allocate(100));
    }
  }

  @Test
  void singleHostIsDetectedWithoutOneHostOption() {
    var options =
        new TransportOptions(
            TransportMode.AUTO, null, false, directory, "", Duration.ofMinutes(1), 0, true);
    TransportTestJob.run(
        3,
        options,
        local -> {
          assertThat(local.transport.getHostIndex(local.rank)).isZero();
          local.exchangeFrames(5, local.getPeers());
        });
  }

  @Test
  void configurationMismatchReportsBothRanks() {
    assertAllRanksFail(
        rank ->
            createOptions(TransportMode.AUTO).withFingerprint(rank == 2 ? "Tutti 2" : "Tutti 1"),
        "rank 0: Tutti 1",
        "rank 2: Tutti 2");
    assertAllRanksFail(
        rank -> createOptions(rank == 1 ? TransportMode.UDP : TransportMode.AUTO),
        "transport modes",
        "rank 1: UDP");
    assertAllRanksFail(
        rank -> createOptions(TransportMode.AUTO).withEncryption(rank != 2),
        "--encryption",
        "rank 0: on",
        "rank 2: off");
  }

  @Test
  void ipcBetweenHostsIsRejected(@TempDir Path otherHost) {
    assertAllRanksFail(
        rank ->
            TransportTestJob.createOptions(TransportMode.IPC, rank == 1 ? otherHost : directory),
        "rank 1 shares no memory with rank 0");
  }

  @Test
  void unknownInterfaceListsCandidates() {
    var options =
        new TransportOptions(
            TransportMode.AUTO, "nic9", false, directory, "", Duration.ofMinutes(1), 0, true);
    assertAllRanksFail(_ -> options, "'nic9'", "127.0.0.1/8");
  }

  @Test
  void invalidAllGatherResultIsRejected() {
    assertThatThrownBy(() ->
            AeronTransport.connect(
                0, 2, BootstrapExchange.ofAllGather(List::of), createOptions(TransportMode.AUTO)))
        .hasMessageContaining("one line for each of the 2 ranks");
    assertThatThrownBy(() ->
            AeronTransport.connect(
                0,
                2,
                BootstrapExchange.ofAllGather(line -> List.of(line, "hello")),
                createOptions(TransportMode.AUTO)))
        .hasMessageContaining("rank 1 runs another version");
  }

  @Test
  void timeoutReportsMissingRank() {
    var shortTimeout =
        new TransportOptions(
            TransportMode.AUTO, null, true, directory, "", Duration.ofMillis(300), 0, true);
    var job = new TransportTestJob(2);
    job.forEachRank(rank ->
        assertThatThrownBy(() ->
                AeronTransport.connect(
                    rank,
                    2,
                    BootstrapExchange.ofAllGather(
                        job.createAllGather(rank).andThen(all -> rank == 0 ? all : List.of())),
                    shortTimeout))
            .hasMessageContaining(rank == 0 ? "0.3 s: rank 1 never connected" : "exchange"));
  }

  @Test
  void largestBootstrapRecordFitsLengthLimit() throws IOException {
    var addresses = new ArrayList<InterfaceInfo>();
    addresses.addAll(
        Collections.nCopies(16, new InterfaceInfo(InetAddress.ofLiteral("10.0.0.1"), 8, 9000)));
    addresses.addAll(
        Collections.nCopies(4, new InterfaceInfo(InetAddress.ofLiteral("fd00::1"), 128, 65536)));
    var host = new HostIdentity(1, 2, 3, 4, addresses);
    var largest =
        new BootstrapRecord(
            TransportMode.NETWORK,
            true,
            "€".repeat(120),
            -1,
            host,
            new ControlAddress(65_535, new byte[32]));
    assertThat(largest.encode()).matches("[!-~]{1,899}");
    assertThat(BootstrapRecord.decode(0, largest.encode()).encode()).isEqualTo(largest.encode());
  }

  @ParameterizedTest
  @EnumSource(names = {"IPC", "UDP"})
  @EnabledOnOs(OS.LINUX)
  void closingReleasesEveryDescriptorAndMapping(TransportMode mode) throws IOException {
    Runnable job =
        () ->
            TransportTestJob.run(
                6, createOptions(mode), local -> local.exchangeFrames(20, local.getPeers()));
    job.run();
    int descriptors = new File("/proc/self/fd").list().length;
    job.run();
    assertThat(new File("/proc/self/fd").list()).hasSizeLessThanOrEqualTo(descriptors);
    assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain(directory.toString());
  }

  @Test
  void onlyAbandonedDirectoriesAreDeleted(@TempDir Path root, @TempDir Path elsewhere)
      throws IOException {
    var linkTarget = Files.createFile(elsewhere.resolve("lock"));
    var abandoned = Files.createDirectory(root.resolve("tutti-rank-1"));
    Files.createFile(abandoned.resolve("lock"));
    Files.createSymbolicLink(abandoned.resolve("link"), elsewhere);
    var foreign = Files.createDirectory(root.resolve("other"));
    Files.createFile(foreign.resolve("lock"));
    try (var live = new RankDirectory(root)) {
      for (var old : List.of(abandoned, foreign, live.getPath())) {
        Files.setLastModifiedTime(old, FileTime.fromMillis(0));
      }
      new RankDirectory(root).close();
      assertThat(abandoned).doesNotExist();
      assertThat(List.of(linkTarget, foreign, live.getPath())).allMatch(Files::exists);
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(live.getPath())))
          .isEqualTo("rwx------");
    }
  }
}
