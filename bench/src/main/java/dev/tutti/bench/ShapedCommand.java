package dev.tutti.bench;

import static dev.tutti.bench.report.MarkdownTable.formatNumber;

import dev.tutti.bench.model.HostNetwork;
import dev.tutti.bench.model.HostsSubject;
import dev.tutti.bench.report.MarkdownTable;
import dev.tutti.cli.measure.BenchmarkJob;
import dev.tutti.cli.measure.workload.BenchmarkCase;
import dev.tutti.cli.measure.workload.BenchmarkCase.CallPattern;
import dev.tutti.dsl.Collective;
import dev.tutti.select.ByteSize;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "shaped",
    description = "Compares time and bytes on three hosts with slow switch ports. Needs root.")
final class ShapedCommand implements Callable<Integer> {
  /** The calls of one {@link CallPattern#FIRST} measurement. */
  private static final int CALL_COUNT = 100;

  /** A gather is the incast: all other hosts send to the root's port at once. */
  private static final List<Collective> COLLECTIVES =
      List.of(Collective.ALLTOALL, Collective.GATHER);

  /** The speed of the switch's ports. A block is larger than their queue. */
  enum PortSpeed {
    FAST("1 Gbit/s", "rate 1gbit burst 64kb limit 512kb", 1 << 20),
    SLOW("50 Mbit/s", "rate 50mbit burst 16kb limit 128kb", 300 << 10);

    final String label;
    final String shaping;
    final long blockBytes;

    PortSpeed(String label, String shaping, long blockBytes) {
      this.label = label;
      this.shaping = shaping;
      this.blockBytes = blockBytes;
    }
  }

  @Option(
      names = "--ports",
      split = ",",
      description = "fast (1 Gbit/s), slow (50 Mbit/s) or both.")
  private List<PortSpeed> speeds = List.of(PortSpeed.values());

  @Mixin private RunLimits limits = new RunLimits();

  @Override
  public Integer call() {
    var header = new ArrayList<>(List.of("Ports", "Collective", "Block"));
    Stream.of(HostsSubject.values()).forEach(subject -> header.add(subject.label));
    var table = new MarkdownTable(header);
    var jobs = new WarmJobPool(limits);
    try (jobs) {
      for (PortSpeed speed : speeds) {
        List<List<String>> columns =
            Stream.of(HostsSubject.values())
                .map(subject -> measureSubject(jobs, speed, subject))
                .toList();
        for (int i = 0; i < COLLECTIVES.size(); i++) {
          var row = new ArrayList<>(List.of(speed.label, COLLECTIVES.get(i).toString()));
          row.add(ByteSize.format(speed.blockBytes));
          for (List<String> column : columns) {
            row.add(column.get(i));
          }
          table.addRow(row);
        }
      }
    } finally {
      IO.print(table);
    }
    return jobs.getExitCode();
  }

  /** Returns a table cell for each collective. */
  private List<String> measureSubject(WarmJobPool jobs, PortSpeed speed, HostsSubject subject) {
    if (limits.isExpired()) {
      return Collections.nCopies(COLLECTIVES.size(), "not measured");
    }
    var network = new HostNetwork(3, 1, 1500, speed.shaping);
    JobCommand command = SubjectCommands.createHostsCommand(subject, network);
    try (jobs) {
      // An untimed pass opens the connections, and gives the JIT compiler the path to compile.
      String warmUp = createCase(Collective.ALLTOALL, speed.blockBytes / 4).toString();
      var _ = jobs.measureMicros(new JobRequest(command, warmUp), 1);
      return COLLECTIVES.stream()
          .map(collective ->
              measureCell(jobs, command, network, createCase(collective, speed.blockBytes)))
          .toList();
    }
  }

  /** Returns the time of a call, and the bytes that were sent beyond its payload. */
  private static String measureCell(
      WarmJobPool jobs, JobCommand command, HostNetwork network, BenchmarkCase call) {
    var sentBytes = new AtomicLong();
    double micros =
        jobs.measure(
            new JobRequest(command, call.toString()),
            1,
            job -> {
              long bytesBefore = countSwitchBytes(job);
              double callMicros = job.measureMicros(call, 1);
              sentBytes.set(countSwitchBytes(job) - bytesBefore);
              return callMicros;
            });
    double extraShare =
        sentBytes.doubleValue() / CALL_COUNT / network.countMinCrossingBytes(call) - 1;
    return Double.isNaN(micros)
        ? formatNumber(micros)
        : formatNumber(micros / 1e3) + " ms, " + formatNumber(100 * extraShare) + "%";
  }

  private static BenchmarkCase createCase(Collective collective, long bytes) {
    return BenchmarkCase.of(collective, bytes).withPattern(CallPattern.FIRST);
  }

  /** All that the hosts have sent, with headers. The launcher is in the switch's namespace. */
  private static long countSwitchBytes(BenchmarkJob job) {
    try (Stream<String> lines =
        Files.lines(Path.of("/proc/" + job.getLauncher().pid(), "net/dev"))) {
      return lines
          .map(line -> line.strip().split("[:\\s]+", 3))
          .filter(fields -> fields[0].startsWith("port"))
          .mapToLong(fields -> Long.parseLong(fields[1]))
          .sum();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
