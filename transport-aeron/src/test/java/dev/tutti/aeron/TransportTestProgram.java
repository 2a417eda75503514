package dev.tutti.aeron;

import dev.tutti.shaded.agrona.UnsafeApi;
import dev.tutti.transport.SharedMemory;
import dev.tutti.transport.Transport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** The programs that {@link ProcessesTest} runs. They report on standard output. */
final class TransportTestProgram {
  private TransportTestProgram() {}

  static List<String> createJavaCommand(String... arguments) {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED");
    command.add("--enable-native-access=ALL-UNNAMED");
    command.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(arguments));
    return command;
  }

  public static void main(String[] args) {
    int rankCount = Integer.parseInt(args[1]);
    var mode = TransportMode.valueOf(args[2]);
    switch (args[0]) {
      case "rank" ->
          exchangeUntilRankLost(
              Integer.parseInt(args[3]),
              rankCount,
              TransportTestJob.createOptions(mode, Path.of(args[4])));
      case "exchange" ->
          TransportTestJob.run(
              rankCount,
              TransportOptions.LOCAL.withMode(mode),
              TransportTestProgram::exchangeAndReport);
      case "fill" ->
          TransportTestJob.run(
              rankCount,
              TransportOptions.LOCAL.withMode(mode),
              TransportTestProgram::exhaustSharedMemory);
      case "unplug" ->
          TransportTestJob.run(
              rankCount,
              TransportOptions.LOCAL.withMode(mode).withOneHost(false),
              TransportTestProgram::disableLoopback);
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  /** Exchanges frames with all others, and reports each round, until one is lost. */
  private static void exchangeUntilRankLost(int rank, int rankCount, TransportOptions options) {
    try (var transport =
        AeronTransport.connect(
            rank,
            rankCount,
            BootstrapExchange.ofAllGather(TransportTestProgram::allGather),
            options)) {
      var local = new TransportPeer(transport);
      for (int round = 1; local.lostRanks.isEmpty(); round++) {
        for (int peer : local.getPeers()) {
          local.pollUntil(() -> !local.lostRanks.isEmpty() || local.trySend(peer));
        }
        for (int peer : local.getPeers()) {
          int expected = round;
          local.pollUntil(
              () -> !local.lostRanks.isEmpty() || local.receivedCounts(peer) >= expected);
        }
        IO.println("round " + round);
        LockSupport.parkNanos(1_000_000);
      }
      IO.println("lost " + local.lostRanks.getFirst());
    }
  }

  private static List<String> allGather(String line) {
    IO.println(line);
    return List.of(IO.readln().split(" ", -1));
  }

  /** Allocates until nothing more can be shared, and only then opens rings and channels. */
  private static void exhaustSharedMemory(TransportPeer local) {
    var memory = local.transport.getSharedMemory();
    int peer = local.getPeers()[0];
    long address;
    do {
      address = memory.allocate(100_000);
      UnsafeApi.setMemory(address, 100_000, (byte) 1);
    } while (memory.getHandle(peer, address, 100_000) != SharedMemory.PRIVATE);
    exchangeAndReport(local);
  }

  private static void exchangeAndReport(TransportPeer local) {
    local.exchangeFrames(100, local.getPeers());
    IO.println("finished");
  }

  /** Disables loopback in the test's own namespace, and leaves a control message unacknowledged. */
  private static void disableLoopback(TransportPeer local) {
    try {
      new ProcessBuilder("ip", "link", "set", "lo", "down").inheritIO().start().waitFor();
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
    local.sendControlMessage(Transport.ALL_RANKS, "ping");
    local.pollUntil(() -> !local.lostRanks.isEmpty());
    IO.println("lost " + local.lostRanks.getFirst());
  }
}
