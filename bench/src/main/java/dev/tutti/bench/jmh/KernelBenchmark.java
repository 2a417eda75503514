package dev.tutti.bench.jmh;

import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.access.DataAccess;
import dev.tutti.memory.MemoryOps;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.Reducer;
import dev.tutti.memory.StorageType;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Reduces a message into an array, as a receive does, in a JVM that has already reduced other types
 * on other kinds of memory.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 4, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls setUp.
public class KernelBenchmark {
  private static final int PROFILE_POLLUTION_BYTES = 4096;
  private static final int PROFILE_POLLUTION_CALL_COUNT = 3000;

  /** A constant of {@link Datatype} and a constant of {@link Op}, separated by a colon. */
  @Param({
    "FLOAT64:SUM",
    "FLOAT32:MAX",
    "INT8:PRODUCT",
    "UINT64:MIN",
    "INT32:LOGICAL_XOR",
    "BFLOAT16:SUM",
    "FLOAT16:SUM",
    "FLOAT64:MIN_LOC",
    "DOUBLE_DOUBLE:SUM"
  })
  public String reduction;

  @Param({"16", "256", "8192", "65536"})
  public int bytes;

  @Param("DOUBLES")
  public StorageType storage;

  private Reducer reducer;
  private MemoryRegion accumulator;
  private MemoryRegion message;

  @Setup
  public void setUp() throws ReflectiveOperationException {
    String[] names = reduction.split(":", 2);
    var type = (Datatype) Datatype.class.getField(names[0]).get(null);
    var op = (Op) Op.class.getField(names[1]).get(null);
    reducer = DataAccess.getReducer(op, names[1].endsWith("_LOC") ? type.located() : type);
    for (Reducer other : List.of(DataAccess.getReducer(Op.MAX, Datatype.INT32), reducer)) {
      polluteJitProfiles(other, StorageType.INTS, StorageType.NATIVE, StorageType.BYTES);
      polluteJitProfiles(other, StorageType.NATIVE, StorageType.LONGS, StorageType.FLOATS);
    }
    accumulator = allocateRegion(storage, bytes);
    message = allocateRegion(StorageType.NATIVE, bytes);
  }

  @Benchmark
  public void reduce() {
    MemoryOps.reduce(reducer, accumulator, 0, accumulator, 0, message, 0, bytes);
  }

  private static void polluteJitProfiles(Reducer reducer, StorageType... storages) {
    MemoryRegion target = allocateRegion(storages[0], PROFILE_POLLUTION_BYTES);
    MemoryRegion left = allocateRegion(storages[1], PROFILE_POLLUTION_BYTES);
    MemoryRegion right = allocateRegion(storages[2], PROFILE_POLLUTION_BYTES);
    for (int call = 0; call < PROFILE_POLLUTION_CALL_COUNT; call++) {
      MemoryOps.reduce(reducer, target, 0, left, 0, right, 0, PROFILE_POLLUTION_BYTES);
    }
  }

  private static MemoryRegion allocateRegion(StorageType storage, int bytes) {
    return storage == StorageType.NATIVE
        ? MemoryRegion.ofAddress(Arena.global().allocate(bytes, 64).address(), bytes)
        : MemoryRegion.of(storage.allocate(bytes));
  }
}
