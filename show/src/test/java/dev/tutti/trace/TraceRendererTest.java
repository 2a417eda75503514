package dev.tutti.trace;

import static dev.tutti.trace.OperationRecord.NEVER;
import static dev.tutti.trace.TraceFixtures.createRecord;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.tutti.show.Picture;
import dev.tutti.show.access.PictureAccess;
import dev.tutti.show.model.Drawing;
import dev.tutti.show.model.JobDetails.WaitGroup;
import dev.tutti.verify.StepId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TraceRendererTest {
  @TempDir Path directory;

  @Test
  void waitTimeIsAttributedToLateRootNotToForwarders() {
    var drawings =
        PictureAccess.getDrawings(
            new TraceRenderer(List.of(TraceFixtures.createLateRootTrace()), "run").renderJob());

    // Both wait 1000 for the root; rank 2 then waits 60 more while the message passes rank 1.
    assertThat(drawings.getFirst().waitedFor()).containsExactly(2000.0, 60.0, 0.0);
    assertThat(drawings.getLast().criticalPath())
        .containsExactly(new StepId(0, 0), new StepId(1, 0), new StepId(1, 1), new StepId(2, 0));
  }

  @Test
  void blockedSendIsAttributedToReceiver() {
    JobTrace trace =
        TraceFixtures.createTrace(
            600,
            createRecord(0, 0, 10, 0, 10),
            createRecord(1, 0, 520, 15, 20, 20, 520),
            createRecord(2, 500, 510, 500, 510));

    assertThat(drawOverview(trace).waitedFor()).containsExactly(0.0, 0.0, 500.0);
  }

  @Test
  void findingNamesMissingRank() {
    Drawing trace =
        drawOverview(
            TraceFixtures.createTrace(
                900, createRecord(0, 0, 10, 0, 10), createRecord(2, 100, NEVER, NEVER, NEVER)));

    assertThat(trace.findings().getFirst().message())
        .isEqualTo("#1 bcast never finished on rank 2; rank 1 never started it.");
    assertThat(trace.waitedFor()).containsExactly(0.0, 800.0, 0.0);
  }

  @Test
  void concurrentWaitsForOneRankCountOnce() {
    List<OperationRecord> records = new ArrayList<>();
    for (int sequence = 0; sequence < 100; sequence++) {
      for (OperationRecord record : TraceFixtures.createLateRootTrace().parts()) {
        records.add(TraceFixtures.withCall(record, sequence, "bcast"));
      }
    }

    Drawing run =
        drawOverview(TraceFixtures.createTrace(1250, records.toArray(OperationRecord[]::new)));

    assertThat(run.waitShares().getFirst()).isEqualTo(0.8);
    assertThat(run.notes()).containsExactly("The others waited most for rank 0: 80% of the run.");
  }

  @Test
  void stepThatNeverStartedHasNoTime() {
    Picture picture =
        new TraceRenderer(
                List.of(
                    TraceFixtures.createTrace(
                        900, createRecord(1, 100, NEVER, NEVER, NEVER, NEVER, NEVER))),
                "run")
            .renderOperation(1);
    Drawing operation = PictureAccess.getDrawings(picture).getFirst();

    assertThat(operation.extent()).isEqualTo(800);
    assertThat(operation.ranks().get(1).steps())
        .hasSize(2)
        .allMatch(step -> step.start() == null && step.end() == null);
    assertThat(picture.toString()).contains("800 ns| never started");
  }

  @Test
  void overwrittenHistoryIsNeitherOwnWorkNorAFault() {
    Picture picture = TraceFixtures.renderOverwrittenTrace();
    Drawing run = PictureAccess.getDrawings(picture).getFirst();

    assertThat(run.ranks())
        .map(Drawing.RankLane::omittedUntil)
        .containsExactly(41_000.0, null, null);
    assertThat(picture.toString())
        .contains("rank 0  ~~~~", "~ history omitted")
        .doesNotContain("FAULT", "UNMATCHED");
    assertThat(run.job().operations().getFirst().notes())
        .containsExactly("The history of rank 0 is missing for this time.");
  }

  @Test
  void barsBeyondTheLimitAreMarkedAsOmitted() {
    Drawing run = PictureAccess.getDrawings(TraceFixtures.renderTraceBeyondLimits()).getFirst();

    assertThat(run.ranks())
        .allSatisfy(lane -> assertThat(lane.omittedUntil()).isBetween(58_000.0, 60_000.0));
    assertThat(run.job().operations())
        .hasSize(40)
        .filteredOn(each -> each.steps() != null)
        .hasSize(4);
  }

  @Test
  void incompleteOperationsAreGroupedAndCounted() {
    OperationRecord[] records = new OperationRecord[20];
    Arrays.setAll(
        records, i -> TraceFixtures.withCall(createRecord(2, i, NEVER, NEVER, NEVER), i, "bcast"));

    Drawing run = drawOverview(TraceFixtures.createTrace(900, records));

    assertThat(run.findings())
        .singleElement()
        .satisfies(finding -> assertThat(finding.steps()).hasSize(20));
    assertThat(run.findings().getFirst().format()).endsWith("20 times, on rank 2");
    assertThat(run.job().waits())
        .map(WaitGroup::format)
        .containsExactly(
            "rank 1 is in no recorded call",
            "rank 2 waits for rank 1 in #1 bcast, #2 bcast, #3 bcast and 17 more");
  }

  @Test
  void traceOfTwoHostsHasWaitForGraphAndUnmatchedMessages() throws IOException {
    assertThat(TraceAssembler.render(TraceFixtures.assembleTraceOfTwoHosts(directory)).toString())
        .contains(
            "4 ranks on 2 hosts",
            "WAIT: ranks 0-2 wait for rank 3 in #62 barrier() at Solver.java:22",
            "UNMATCHED: 8 B from rank 3 to rank 0, sent by #63 send(2 × INT32, to rank 0, tag 7)",
            "waited most for rank 2");
  }

  @Test
  void callSitesAreSampledAtALimitedRate() {
    long[] nowNs = {0};
    var sampler = new CallSiteSampler(() -> nowNs[0]);
    LongSupplier countWalks =
        () -> IntStream.range(0, 5000).filter(_ -> sampler.tryAcquire()).count();

    assertThat(countWalks.getAsLong()).isEqualTo(CallSiteSampler.MAX_BURST);
    nowNs[0] += 3 * CallSiteSampler.WALK_INTERVAL_NS;
    assertThat(countWalks.getAsLong()).isEqualTo(3);
    nowNs[0] += 1_000_000 * CallSiteSampler.WALK_INTERVAL_NS;
    assertThat(countWalks.getAsLong()).isEqualTo(CallSiteSampler.MAX_BURST);
  }

  @Test
  void logsOfAllAttemptsFormOneTrace() throws IOException {
    Path trace = TraceFixtures.assembleTraceOfTwoHosts(directory);
    for (int rank = 0; rank < 4; rank++) {
      Files.copy(
          TraceAssembler.getLogFile(trace, rank, 0), TraceAssembler.getLogFile(trace, rank, 1));
    }
    // This sample is older than the others, like a log that an earlier job has left.
    Files.move(
        TraceFixtures.copySample(directory, "log-v1-rank-0.gz"),
        TraceAssembler.getLogFile(trace, 0, 2));

    TraceAssembler.assemble(trace);

    assertThat(TraceAssembler.hasLogs(trace)).isFalse();
    assertThat(TraceAssembler.render(trace).toString())
        .contains("attempt 0", "attempt 1")
        .doesNotContain("attempt 2");
    assertThat(TraceAssembler.render(trace, 64).toString()).startsWith("#64 allreduce");
    assertThat(trace).content().contains("attempt 1, rank 3");
  }

  @Test
  void clockCorrectionRestoresCausality() {
    var clocks = new ClockAlignment();
    long hour = 3_600_000_000_000L;
    clocks.registerEpoch(0, hour);
    clocks.registerEpoch(1, 2 * hour);
    clocks.registerEpoch(2, 3 * hour);
    JobTrace skewed =
        TraceFixtures.createTrace(
            0,
            createRecord(0, 900, 910, 900, 910),
            createRecord(1, 0, 530, 500, 510, 520, 530),
            createRecord(2, 0, 310, 300, 310));

    assertThat(clocks.computeCorrections(skewed)).containsExactly(0, 400, 620);
    assertThat(clocks.computeCorrections(TraceFixtures.createLateRootTrace()))
        .containsExactly(0, 0, 0);
  }

  @Test
  void ranksOfOneHostShareEpoch() {
    var clocks = new ClockAlignment();

    assertThat(clocks.registerEpoch(0, 5_000_000_000L))
        .isEqualTo(clocks.registerEpoch(1, 5_000_001_234L));
  }

  @Test
  void traceRoundTripsWithBomAndCrLf() throws IOException {
    Path file = directory.resolve("trace.json");
    TraceFile.write(List.of(TraceFixtures.createLateRootTrace()), file);
    assertThat(TraceFile.read(file).getFirst())
        .usingRecursiveComparison()
        .isEqualTo(TraceFixtures.createLateRootTrace());

    Files.writeString(
        file, "\uFEFF" + Files.readString(file).replace("},", "},\r\n  ") + "\r\n\r\n");
    assertThat(TraceFile.read(file).getFirst())
        .usingRecursiveComparison()
        .isEqualTo(TraceFixtures.createLateRootTrace());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "version":2       | "version":3   | has format version 3
          tutti-trace       | other         | is not a trace
          "share":2         | "share":9     | is corrupt
          "peer":2          | "peer":3      | is corrupt
          "kind":"SEND"     | "kind":"FLY"  | is corrupt
          "after":\\[0]     | "after":[5]   | is corrupt
          "left":\\{[^}]*}, | ''            | is corrupt
          1110,1120]        | 1110]         | is corrupt
          "parts".*         | ''            | is corrupt
          ^.*$              | hello         | cannot be read as a trace
          """)
  void invalidTraceIsRejectedWithCause(String pattern, String replacement, String cause)
      throws IOException {
    Path file = directory.resolve("trace.json");
    TraceFile.write(List.of(TraceFixtures.createLateRootTrace()), file);
    Files.writeString(file, Files.readString(file).replaceFirst(pattern, replacement));

    assertThatIOException()
        .isThrownBy(() -> TraceAssembler.render(file))
        .withMessageContainingAll("trace.json", cause);
  }

  private static Drawing drawOverview(JobTrace trace) {
    return PictureAccess.getDrawings(new TraceRenderer(List.of(trace), "run").renderJob())
        .getFirst();
  }
}
