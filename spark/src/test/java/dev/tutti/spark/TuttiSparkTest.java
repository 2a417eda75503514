package dev.tutti.spark;

import static dev.tutti.spark.StandaloneCluster.waitUntil;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.within;

import dev.tutti.Codec;
import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.Rendezvous;
import dev.tutti.TuttiException;
import dev.tutti.TuttiException.Kind;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.example.LogisticFit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** Runs jobs on a standalone cluster, with this JVM as the driver. */
@Tag("integration")
class TuttiSparkTest {
  private static final int SLOT_COUNT = 4;
  private static final String QUICK_START_FLAGS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  @TempDir static Path home;
  static StandaloneCluster cluster;

  record Greeting(int rank, String text) implements Serializable {}

  @BeforeAll
  static void startCluster() throws IOException {
    cluster = new StandaloneCluster(home, SLOT_COUNT);
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  @Test
  void dynamicAllocationIsRejected() {
    var conf = cluster.createConf(2).set("spark.dynamicAllocation.enabled", "true");
    try (var context = new JavaSparkContext(conf)) {
      assertFailsToStart(
          () -> TuttiSpark.run(createNumbers(context, 2), TuttiSparkTest::sumRows),
          "spark.dynamicAllocation.enabled=false");
    }
  }

  @Test
  void missingJvmFlagIsReportedBeforeEarlierStagesRun() {
    var conf =
        cluster.createConf(SLOT_COUNT).set("spark.executor.extraJavaOptions", QUICK_START_FLAGS);
    try (var context = new JavaSparkContext(conf)) {
      var rows = createNumbers(context, 2).map(TuttiSparkTest::rejectRow).repartition(2);
      assertFailsToStart(
          () -> TuttiSpark.run(rows, TuttiSparkTest::sumRows),
          "spark.executor.extraJavaOptions=--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED");
    }
  }

  @Test
  void executorsThatNeverRegisterAreReportedAfterTheTimeout() {
    var conf = cluster.createConf(SLOT_COUNT + 1).set(ClusterRequirements.SLOT_TIMEOUT_KEY, "1s");
    try (var context = new JavaSparkContext(conf)) {
      assertFailsToStart(
          () -> TuttiSpark.run(createNumbers(context, 2), TuttiSparkTest::sumRows),
          "needs 2 task slots, but the application has 0",
          "more than 1 s to start, increase " + ClusterRequirements.SLOT_TIMEOUT_KEY);
    }
  }

  @Test
  void localModeRunsOneRankOnEachThread() {
    var conf = new SparkConf().setMaster("local[3]").setAppName("tutti");
    try (var context = new JavaSparkContext(conf.set("spark.ui.enabled", "false"))) {
      assertThat(TuttiSpark.run(createNumbers(context, 3), TuttiSparkTest::sumRows))
          .containsExactly(5050L, 5050L, 5050L);
      assertFailsToStart(
          () -> TuttiSpark.run(createNumbers(context, 4), TuttiSparkTest::sumRows),
          "local[N]",
          "repartition(3)");
    }
  }

  @Nested
  class OnTwoExecutors {
    static SparkSession session;
    static JavaSparkContext context;
    static JavaRDD<Integer> numbers;

    @BeforeAll
    static void startApplication() {
      var conf =
          cluster
              .createConf(SLOT_COUNT / 2)
              .set("spark.cores.max", "" + SLOT_COUNT)
              .set("spark.executor.defaultJavaOptions", QUICK_START_FLAGS)
              .set("spark.stage.maxConsecutiveAttempts", "3")
              .set(ClusterRequirements.SLOT_TIMEOUT_KEY, "90s");
      session = SparkSession.builder().config(conf).getOrCreate();
      context = JavaSparkContext.fromSparkContext(session.sparkContext());
      numbers = createNumbers(context, SLOT_COUNT);
    }

    @AfterAll
    static void stopApplication() {
      session.stop();
    }

    @Test
    void eachRankGetsItsPartitionInAnExecutorsProcess() {
      List<List<Long>> results =
          TuttiSpark.run(
              numbers,
              (world, rows) ->
                  List.of(
                      (long) world.rank(),
                      (long) rows.next(),
                      sumRows(world, rows),
                      ProcessHandle.current().pid()));
      assertThat(results).map(result -> result.get(0)).containsExactly(0L, 1L, 2L, 3L);
      assertThat(results).map(result -> result.get(1)).containsExactly(1L, 26L, 51L, 76L);
      assertThat(results).map(result -> result.get(2)).containsOnly(5050L - 1 - 26 - 51 - 76);
      assertThat(results.stream().map(List::getLast).distinct())
          .hasSize(2)
          .doesNotContain(ProcessHandle.current().pid());
    }

    @Test
    void datasetWithEmptyPartitionsExchangesRecordsAndReturnsNull() {
      var words = session.createDataset(List.of("tutti"), Encoders.STRING()).repartition(3);
      List<List<Greeting>> results =
          TuttiSpark.run(
              words,
              (world, rows) -> {
                var greeting = new Greeting(world.rank(), rows.hasNext() ? rows.next() : "");
                var all = world.allGather(greeting, Codec.ofRecord(Greeting.class)).join();
                return world.rank() == 0 ? all : null;
              });
      assertThat(results.subList(1, 3)).containsOnlyNulls();
      assertThat(results.getFirst()).map(Greeting::rank).containsExactly(0, 1, 2);
      assertThat(results.getFirst()).map(Greeting::text).containsExactlyInAnyOrder("tutti", "", "");
    }

    @Test
    void jobMayHaveOnePartitionOrNone() {
      assertThat(TuttiSpark.run(createNumbers(context, 1), TuttiSparkTest::sumRows))
          .containsExactly(5050L);
      assertThat(TuttiSpark.run(context.<Integer>emptyRDD(), TuttiSparkTest::sumRows)).isEmpty();
    }

    @Test
    void concurrentJobsShareTheExecutors() {
      var rows = createNumbers(context, 2);
      var other =
          CompletableFuture.supplyAsync(
              () -> TuttiSpark.run(rows.map(row -> -row), TuttiSparkTest::sumRows));
      assertThat(TuttiSpark.run(rows, TuttiSparkTest::sumRows)).containsExactly(5050L, 5050L);
      assertThat(other.join()).containsExactly(-5050L, -5050L);
    }

    @Test
    void exampleAgreesWithMllib() {
      var data = LogisticFit.generateData(session);
      assertThat(LogisticFit.fitWithTutti(data))
          .containsExactly(LogisticFit.fitWithMllib(data), within(1e-5));
    }

    @Test
    void bodyThatAlwaysThrowsIsTheCauseAfterTheLastAttempt(@TempDir Path directory) {
      String log = directory.resolve("attempts").toString();
      var failure =
          catchFailure(() ->
              TuttiSpark.run(
                  numbers,
                  (world, rows) -> {
                    if (world.rank() == 2) {
                      throw new IOException("attempt " + recordAttempt(log));
                    }
                    return sumRows(world, rows);
                  }));
      assertThat(failure.getKind()).isEqualTo(Kind.RANK_FAILED);
      assertThat(failure.getRanks()).containsExactly(2);
      assertThat(failure).hasMessageContaining("Rank 2 threw");
      assertThat(failure).cause().isInstanceOf(IOException.class).hasMessage("attempt 3");
      assertThat(TuttiSpark.run(numbers, TuttiSparkTest::sumRows)).containsOnly(5050L);
    }

    @Test
    void lostExecutorIsReplacedAndItsShuffleOutputRecomputed(@TempDir Path directory) {
      String log = directory.resolve("attempts").toString();
      List<Long> sums =
          TuttiSpark.run(
              numbers.repartition(SLOT_COUNT),
              (world, rows) -> {
                long sum = sumRows(world, rows);
                if (world.rank() == 0 && recordAttempt(log) == 1) {
                  Runtime.getRuntime().halt(1);
                }
                world.barrier().join();
                return sum;
              });
      assertThat(sums).hasSize(SLOT_COUNT).containsOnly(5050L);
      assertThat(Path.of(log)).hasSize(2);
    }

    @Test
    void mismatchIsNotRetried(@TempDir Path directory) {
      String log = directory.resolve("attempts").toString();
      var failure =
          catchFailure(() ->
              TuttiSpark.run(
                  numbers,
                  (world, _) -> {
                    int count = world.rank() == 1 ? 10 + recordAttempt(log) : 10;
                    return world.allReduce(Span.of(new double[count]), Op.SUM).join();
                  }));
      assertThat(failure.getKind()).isEqualTo(Kind.MISMATCH);
      assertThat(Path.of(log)).hasSize(1);
    }

    @Test
    void resultThatIsNotSerializableIsNotRetried(@TempDir Path directory) {
      String log = directory.resolve("attempts").toString();
      assertThatThrownBy(() ->
              TuttiSpark.run(
                  numbers,
                  (world, _) -> world.rank() == 0 && recordAttempt(log) > 0 ? new Object() : null))
          .hasStackTraceContaining(NotSerializableException.class.getName());
      assertThat(Path.of(log)).hasSize(1);
    }

    @Test
    void failureOfAnEarlierStageIsSparksException() {
      var rows = numbers.map(TuttiSparkTest::rejectRow).repartition(2);
      assertThatThrownBy(() -> TuttiSpark.run(rows, TuttiSparkTest::sumRows))
          .isInstanceOf(SparkException.class)
          .hasMessageContaining("Invalid row");
    }

    @Test
    void failureBeforeTheRendezvousEndsTheOtherTasks() {
      // A cached partition is computed before the task's rank starts.
      var rows = numbers.map(row -> row == 100 ? rejectRow(row) : row).cache();
      var failure = catchFailure(() -> TuttiSpark.run(rows, TuttiSparkTest::sumRows));
      assertThat(failure.getRanks()).containsExactly(3);
      assertThat(failure).hasRootCauseMessage("Invalid row 100");
    }

    @Test
    void cancellationEndsBodiesThatWouldRunForever(@TempDir Path directory) {
      String log = directory.resolve("attempts").toString();
      var _ =
          CompletableFuture.runAsync(() -> {
            waitUntil("the body runs", () -> Files.exists(Path.of(log)));
            context.cancelAllJobs();
          });
      assertThatThrownBy(() ->
              TuttiSpark.run(
                  numbers,
                  (world, _) -> {
                    if (world.rank() == 0) {
                      recordAttempt(log);
                    }
                    while (true) {
                      world.barrier().join();
                    }
                  }))
          .isInstanceOf(SparkException.class)
          .hasMessageContaining("cancelled");
      assertThat(TuttiSpark.run(numbers, TuttiSparkTest::sumRows)).containsOnly(5050L);
      assertThat(Path.of(log)).hasSize(1);
    }

    @Test
    void morePartitionsThanRequestedCoresAreRejected() {
      assertFailsToStart(
          () -> TuttiSpark.run(createNumbers(context, 5), TuttiSparkTest::sumRows),
          "needs 5 task slots, but the application has 4",
          "spark.cores.max",
          "repartition(4)");
    }

    @Test
    void coalescedRowsAreRejected() {
      assertFailsToStart(
          () -> TuttiSpark.run(numbers.coalesce(2), TuttiSparkTest::sumRows), "repartition(2)");
    }

    @Test
    void successfulAndFailedJobsLeaveNothingInTheExecutors() {
      runLargeJobs(2);
      Map<Long, ProcessResources> before = measureExecutors();
      runLargeJobs(6);
      waitUntil(
          "Tutti's threads have ended",
          () -> measureExecutors().values().stream().allMatch(e -> e.tuttiThreads().isEmpty()));
      assertThat(measureExecutors().values())
          .hasSize(2)
          .allSatisfy(after -> {
            ProcessResources baseline = before.get(after.processId());
            assertThat(after.tuttiMappings()).isEmpty();
            // Each executor ran 24 ranks. Spark opens connections between executors on demand.
            assertThat(after.descriptorCount()).isLessThan(baseline.descriptorCount() + 6);
            assertThat(after.heapBytes()).isLessThan(baseline.heapBytes() + 8_000_000);
          });
    }

    @Test
    void allProcessesListenOnlyOnLoopback() throws IOException {
      var addresses = new ArrayList<String>();
      TuttiSpark.run(
              numbers,
              (_, _) -> ProcessResources.listListenAddresses(ProcessHandle.current().pid()))
          .forEach(addresses::addAll);
      addresses.addAll(ProcessResources.listListenAddresses(ProcessHandle.current().pid()));
      for (ProcessHandle process : cluster.listProcesses()) {
        addresses.addAll(ProcessResources.listListenAddresses(process.pid()));
      }
      assertThat(addresses).isNotEmpty().allMatch(address -> address.endsWith("0100007F"));
    }

    @Test
    void barrierTaskWithItsOwnRendezvousFormsAJob() {
      var sums =
          numbers
              .rdd()
              .barrier()
              .mapPartitions(new OwnRendezvousTask(), false, ClassTag.<Long>apply(Object.class));
      assertThat(sums.toJavaRDD().collect()).containsExactly(5050L, 5050L, 5050L, 5050L);
    }

    /** Each round is a job that succeeds and a job that fails. */
    private static void runLargeJobs(int roundCount) {
      for (int round = 0; round < roundCount; round++) {
        assertThat(TuttiSpark.run(numbers, (world, _) -> reduceOnes(world, 1_000_000)))
            .containsOnly((double) SLOT_COUNT);
        catchFailure(() ->
            TuttiSpark.run(numbers, (world, _) -> reduceOnes(world, 1_000_000 + world.rank())));
      }
    }

    /** A barrier stage has a task in every slot, and so in every executor. */
    private static Map<Long, ProcessResources> measureExecutors() {
      return numbers
          .rdd()
          .barrier()
          .mapPartitions(
              new MeasurementTask(), false, ClassTag.<ProcessResources>apply(Object.class))
          .toJavaRDD()
          .collect()
          .stream()
          .collect(Collectors.toMap(ProcessResources::processId, e -> e, (first, _) -> first));
    }
  }

  /** A task that returns one value. */
  interface BarrierTask<R>
      extends scala.Function1<scala.collection.Iterator<Integer>, scala.collection.Iterator<R>>,
          Serializable {
    R compute(Iterator<Integer> rows) throws IOException;

    @Override
    default scala.collection.Iterator<R> apply(scala.collection.Iterator<Integer> rows) {
      try {
        return CollectionConverters.asScala(
            List.of(compute(CollectionConverters.asJava(rows))).iterator());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  record MeasurementTask() implements BarrierTask<ProcessResources> {
    @Override
    public ProcessResources compute(Iterator<Integer> rows) throws IOException {
      return ProcessResources.measure();
    }
  }

  /** Needs only tutti-api. */
  record OwnRendezvousTask() implements BarrierTask<Long> {
    @Override
    public Long compute(Iterator<Integer> rows) {
      var task = BarrierTaskContext.get();
      var rendezvous =
          Rendezvous.of(
              task.partitionId(), task.numPartitions(), line -> List.of(task.allGather(line)));
      long[] sum = {0};
      Job.run(rendezvous, world -> sum[0] = sumRows(world, rows));
      return sum[0];
    }
  }

  private static JavaRDD<Integer> createNumbers(JavaSparkContext context, int partitionCount) {
    return context.parallelize(IntStream.rangeClosed(1, 100).boxed().toList(), partitionCount);
  }

  private static long sumRows(Communicator world, Iterator<Integer> rows) {
    long sum = 0;
    while (rows.hasNext()) {
      sum += rows.next();
    }
    return world.allReduce(sum, Op.SUM).join();
  }

  private static double reduceOnes(Communicator world, int count) {
    double[] values = new double[count];
    Arrays.fill(values, 1);
    world.allReduce(Span.of(values), Op.SUM).join();
    return values[count - 1];
  }

  private static int rejectRow(int row) {
    if (row > 0) {
      throw new IllegalArgumentException("Invalid row " + row);
    }
    return row;
  }

  /** Appends a byte to the file {@code log}, and returns the number of attempts so far. */
  private static int recordAttempt(String log) throws IOException {
    return (int) Files.size(Files.write(Path.of(log), new byte[1], CREATE, APPEND));
  }

  private static TuttiException catchFailure(ThrowingCallable call) {
    var failure = catchThrowableOfType(TuttiException.class, call);
    assertThat(failure).isNotNull();
    return failure;
  }

  private static void assertFailsToStart(ThrowingCallable call, String... fragments) {
    var failure = catchFailure(call);
    assertThat(failure).hasMessageContainingAll(fragments);
    assertThat(failure.getKind()).isEqualTo(Kind.STARTUP);
  }
}
