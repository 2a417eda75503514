package dev.tutti.tests.show;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.Plan;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.show.Picture;
import dev.tutti.show.access.PictureAccess;
import dev.tutti.show.model.Drawing;
import dev.tutti.show.model.JobDetails;
import dev.tutti.show.model.JobDetails.OperationSummary;
import dev.tutti.trace.TraceAssembler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicReference;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Traces of ranks that are threads, on real Aeron. */
class TraceTest {
  @TempDir Path directory;

  @Test
  void overlappingOperationsOnTwoCommunicatorsNestAndEveryMessageHasAnArrow() throws IOException {
    ChromeTrace trace =
        ChromeTrace.read(
            runTraced(
                3,
                world -> {
                  Communicator reversed = world.split(0, -world.rank()).join();
                  var ring = world.using("allreduce=ring");
                  CompletableFuture.allOf(
                          ring.allReduce(Span.of(new int[300_000]), Op.SUM),
                          ring.allReduce(Span.of(new int[30]), Op.SUM),
                          reversed.using("bcast=chain").broadcast(Span.of(new int[1]), 0))
                      .join();
                }));

    assertThat(trace.getSlices("operation")).hasSize(12);
    assertThat(trace.getEvents("s"))
        .hasSameSizeAs(
            trace.getSlices("step").stream()
                .filter(step -> step.name().startsWith("send"))
                .toList())
        .hasSizeGreaterThan(26);
    assertThat(trace.getEvents("M").stream().filter(event -> event.name().equals("process_name")))
        .extracting(event -> event.args().get("name"))
        .containsExactly("rank 0", "rank 1", "rank 2");
    assertThat(directory.toFile().list()).containsExactly("trace.json");
  }

  @Test
  void recordsAreMatchedBySequenceNumberWhenRootRunsAhead() throws IOException {
    Path file =
        runTraced(
            2,
            world -> {
              Thread.sleep(100L * world.rank());
              for (int count = 1; count <= 3; count++) {
                world.broadcast(Span.of(new byte[count]), 0).join();
              }
            });

    assertThat(PictureAccess.getDrawings(TraceAssembler.render(file)).subList(1, 4))
        .allSatisfy(call ->
            assertThat(call.ranks())
                .map(lane -> lane.steps().getFirst().bytes())
                .containsOnly(call.totals().bytes()))
        .map(Drawing::subtitle)
        .containsExactly(
            "communicator world, call 1",
            "communicator world, call 2",
            "communicator world, call 3");
  }

  @Test
  void pointToPointMessagesAreMatchedInAnyTagOrder() throws IOException {
    ChromeTrace trace =
        ChromeTrace.read(
            runTraced(
                2,
                world -> {
                  Span one = Span.of(new int[1]);
                  var selfSend = world.send(Span.of(new int[1]), world.rank(), 9);
                  world.receive(one, world.rank(), 9).join();
                  selfSend.join();
                  if (world.rank() == 0) {
                    CompletableFuture.allOf(
                            world.send(one, 1, 5),
                            world.send(Span.of(new int[2]), 1, 6),
                            world.send(Span.of(new int[1]), 1, 5))
                        .join();
                  } else {
                    world.probe(0, 6).join();
                    world.receive(Span.of(new int[8]), Communicator.ANY, 6).join();
                    world.receive(one, 0, Communicator.ANY).join();
                    world.receive(one, 0, 5).join();
                  }
                }));

    assertThat(trace.getEvents("s")).hasSize(3);
    assertThat(
            trace.getSlices("step").stream()
                .collect(
                    groupingBy(
                        step -> step.args().get("operation"),
                        mapping(step -> step.args().get("bytes"), toList())))
                .values())
        .containsExactlyInAnyOrder(List.of(4.0, 4.0), List.of(8.0, 8.0), List.of(4.0, 4.0));
    assertThat(PictureAccess.getDrawings(TraceAssembler.render(directory.resolve("trace.json"))))
        .allMatch(drawing -> drawing.findings().isEmpty() && drawing.totals().nanos() != null);
  }

  @Test
  void boundedLogRetainsLatestOperations() throws IOException {
    Path file =
        runTraced(
            1,
            world -> {
              // A long name, written anew for each call, fills the log in few calls.
              Op verbose = Op.commutative("x".repeat(1900), (_, _, _) -> {});
              for (int count = 1; count <= 2500; count++) {
                world.allReduce(Span.of(new byte[count]), verbose).join();
              }
              assertThat(directory.resolve("trace.json.ranks/rank-0.log").toFile().length())
                  .isLessThan(5 << 20);
              world.allReduce(1L, Op.MAX).join();
            });

    Drawing run = PictureAccess.getDrawings(TraceAssembler.render(file)).getFirst();
    assertThat(run.notes()).anyMatch(note -> note.contains("only its latest"));
    assertThat(run.ranks().getFirst().steps().getLast().action()).contains("MAX");
  }

  @Test
  void failedJobProducesTrace() throws IOException {
    assertThatThrownBy(() ->
            runTraced(
                2,
                world -> {
                  world.barrier().join();
                  if (world.rank() == 1) {
                    Thread.sleep(200);
                    throw new IllegalStateException("no");
                  }
                  world.barrier().join();
                }))
        .hasMessageContaining("no");

    assertThat(TraceAssembler.render(directory.resolve("trace.json")).toString())
        .contains("barrier() failed on rank 0; rank 1 never started it");
  }

  @Test
  void waitForGraphHasReceivesAndProbesButNoCancelledReceive() throws IOException {
    Path file = directory.resolve("trace.json");
    var barrier = new CyclicBarrier(3);
    var snapshot = new AtomicReference<String>();
    runTraced(
        3,
        world -> {
          Span buffer = Span.of(new int[1]);
          world.receive(buffer, Communicator.ANY, 9).cancel(false);
          if (world.rank() == 0) {
            world.send(buffer, 1, 5).join();
          }
          var pending =
              world.rank() == 0
                  ? world.probe(1, 1)
                  : world.receive(buffer, world.rank() == 1 ? 0 : 1, 2);
          barrier.await();
          if (world.rank() == 0) {
            TraceAssembler.snapshot(file);
            snapshot.set(TraceAssembler.render(file).toString());
          }
          barrier.await();
          pending.cancel(false);
          if (world.rank() == 1) {
            world.receive(buffer, 0, 5).join();
          }
        });

    String text = snapshot.get();
    assertThat(TraceAssembler.render(file).toString()).doesNotContain("WAIT", "UNMATCHED");
    assertThat(text.lines().filter(line -> line.startsWith("WAIT")))
        .noneMatch(line -> line.contains("tag 9"))
        .satisfiesExactly(
            line ->
                assertThat(line)
                    .containsPattern(
                        "rank 0 waits for rank 1 in #\\d+ probe.*TraceTest.java:\\d+.*in a cycle"),
            line -> assertThat(line).contains("rank 1 waits for rank 0", "in a cycle"),
            line -> assertThat(line).contains("rank 2 waits for rank 1").doesNotContain("cycle"));
    assertThat(text).contains("was cancelled", "UNMATCHED: 4 B from rank 0 to rank 1");
  }

  @Test
  void equalCallsFromDifferentLinesHaveDifferentSites() throws IOException {
    Path file =
        runTraced(
            2,
            world -> {
              for (int round = 0; round < 3; round++) {
                world.barrier().join();
                world.barrier().join();
              }
            });

    JobDetails job = PictureAccess.getDrawings(TraceAssembler.render(file)).getFirst().job();
    assertThat(job.operations().stream().collect(groupingBy(OperationSummary::site)))
        .hasSize(2)
        .allSatisfy((site, calls) -> assertThat(calls).as(site).hasSize(3));
    assertThat(job.waits()).isEmpty();
    assertThat(job.unmatched()).isEmpty();
  }

  @Test
  void operationThatIsTooLargeForTheLogIsRecordedWithoutSteps() throws IOException {
    var chatty =
        Algorithm.of(
            Collective.BARRIER,
            "chatty",
            me -> {
              for (int i = 0; i < 17_000; i++) {
                me.next().signal();
                me.previous().awaitSignal();
              }
            });
    Path file = runTraced(2, world -> world.using(chatty).barrier().join());

    assertThat(TraceAssembler.render(file).toString())
        .contains("1 operation")
        .doesNotContain("FAULT", "omitted");
    assertThat(TraceAssembler.render(file, 1).toString())
        .contains("too large for the log of ranks 0, 1");
  }

  @Test
  void stepsOfABatchNameTheirCallsInEveryFormat() throws IOException {
    Path file =
        runTraced(
            2,
            world -> {
              Plan plan =
                  world.planBatch(batch -> {
                    batch.allReduce(Span.of(new double[50_000]), Op.SUM);
                    batch.broadcast(Span.of(new int[50_000]), 0);
                  });
              Picture picture = plan.picture().join();
              if (world.rank() == 0) {
                for (String extension : List.of("dot", "json")) {
                  picture.write(directory.resolve("batch." + extension));
                  assertThat(directory.resolve("batch." + extension))
                      .content()
                      .contains("call 2: bcast");
                }
                assertThat(picture.toString()).contains("steps for call 2: bcast");
              }
              plan.run();
            });

    assertThat(ChromeTrace.read(file).getSlices("step"))
        .extracting(step -> step.args().get("call"))
        .contains("call 2: bcast(50000 × INT32, root 0)");
  }

  @Test
  void jfrRecordingStartedMidJobContainsOperations() throws IOException {
    Path file = directory.resolve("flight.jfr");
    Job.run(
        2,
        world -> {
          Communicator early = world.duplicate().join();
          try (var recording = world.rank() == 0 ? new Recording() : null) {
            if (recording != null) {
              recording.start();
            }
            world.barrier().join();
            early.using("bcast=linear").broadcast(Span.of(new long[5]), 0).join();
            world.barrier().join();
            if (recording != null) {
              recording.dump(file);
            }
          }
        });

    List<RecordedEvent> broadcasts =
        RecordingFile.readAllEvents(file).stream()
            .filter(event -> event.getEventType().getName().equals("dev.tutti.Operation"))
            .filter(event -> event.getString("call").contains("5 × INT64"))
            .toList();
    assertThat(broadcasts)
        .extracting(event ->
            List.of(
                event.getLong("rank"), event.getLong("bytesSent"), event.getLong("bytesReceived")))
        .containsExactlyInAnyOrder(List.of(0L, 40L, 0L), List.of(1L, 0L, 40L));
    assertThat(broadcasts).extracting(event -> event.getLong("number")).containsOnly(1L);
  }

  @Test
  void consecutiveAndNestedJobsKeepTheirTracesAndReplaceThoseOfAnEarlierRun() throws IOException {
    for (String name :
        List.of(
            "trace.json",
            "trace.job-2.json",
            "trace.job-3.json",
            "trace.job-4.json",
            "trace.job-81234.json")) {
      Files.setLastModifiedTime(
          Files.writeString(directory.resolve(name), "old"), FileTime.fromMillis(0));
    }
    runTraced(2, world -> world.broadcast(Span.of(new int[11]), 0).join());
    runTraced(
        3,
        world -> {
          if (world.rank() == 1) {
            runTraced(2, inner -> inner.broadcast(Span.of(new int[33]), 0).join());
          }
          world.broadcast(Span.of(new int[22]), 0).join();
        });
    List<String> names = List.of("trace.json", "trace.job-2.json", "trace.job-3.json");
    Path unrelated = directory.resolve("trace.job-81234.json");
    assertThat(unrelated).hasContent("old");
    Files.delete(unrelated);
    assertThat(directory.toFile().list()).containsExactlyInAnyOrderElementsOf(names);
    for (int index = 0; index < names.size(); index++) {
      Path trace = directory.resolve(names.get(index));
      assertThat(TraceAssembler.render(trace, 1).toString())
          .contains(11 * (index + 1) + " × INT32");
      assertThat(ChromeTrace.read(trace).getSlices("operation")).hasSize(index == 1 ? 3 : 2);
    }
  }

  private Path runTraced(int rankCount, Job.Body body) {
    Path file = directory.resolve("trace.json");
    Job.run(rankCount, Settings.DEFAULTS.with(Setting.TRACE, file.toString()), body);
    return file;
  }
}
