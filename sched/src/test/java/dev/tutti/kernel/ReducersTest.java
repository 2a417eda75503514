package dev.tutti.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.Reducer;
import dev.tutti.memory.StorageType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole array.
class ReducersTest {
  private static final int GUARD_BYTES = 16;

  private final SplittableRandom random = new SplittableRandom(7);

  private record ReductionCase(BuiltinOp operator, ScalarType scalar) {}

  private record OperandStorageTypes(StorageType target, StorageType left, StorageType right) {}

  private interface ReductionLoop {
    void reduce(
        Object targetBase,
        long target,
        Object leftBase,
        long left,
        Object rightBase,
        long right,
        int bytes);
  }

  private static List<ReductionCase> listCases() {
    var cases = new ArrayList<ReductionCase>();
    for (ScalarType scalar : ScalarType.values()) {
      for (BuiltinOp operator : BuiltinOp.values()) {
        boolean fits = scalar.isFloatingPoint() ? operator.isArithmetic() : !operator.isLocating();
        if (fits && scalar != ScalarType.DOUBLE_DOUBLE) {
          cases.add(new ReductionCase(operator, scalar));
        }
      }
    }
    return cases;
  }

  private OperandStorageTypes pickStorageTypes(int storageTypeCount) {
    StorageType[] all = StorageType.values();
    return new OperandStorageTypes(
        all[random.nextInt(storageTypeCount)],
        all[random.nextInt(storageTypeCount)],
        all[random.nextInt(storageTypeCount)]);
  }

  /** Copies {@code bytes} to a random alignment, between guard bytes. */
  private MemorySegment allocateGuarded(StorageType storage, byte[] bytes) {
    var allocation = storage.allocate((bytes.length & -8) + 3 * GUARD_BYTES);
    var slice = allocation.asSlice(random.nextInt(8), bytes.length + 2 * GUARD_BYTES);
    slice.asSlice(GUARD_BYTES).copyFrom(MemorySegment.ofArray(bytes));
    return slice;
  }

  private static byte[] addGuards(ByteBuffer values) {
    return ByteBuffer.allocate(values.capacity() + 2 * GUARD_BYTES)
        .put(GUARD_BYTES, values.array())
        .array();
  }

  private void assertReduces(
      ReductionLoop loop, ReductionCase testCase, OperandStorageTypes storageTypes, int count) {
    var left = ReferenceArithmetic.createRandomValues(testCase.scalar, count, random);
    var right = ReferenceArithmetic.createRandomValues(testCase.scalar, count, random);
    assertReduces(
        loop,
        testCase + " on " + storageTypes,
        storageTypes,
        left,
        right,
        ReferenceArithmetic.reduce(testCase.operator, testCase.scalar, left, right));
  }

  private void assertReduces(
      ReductionLoop loop,
      String name,
      OperandStorageTypes storageTypes,
      ByteBuffer left,
      ByteBuffer right,
      ByteBuffer expected) {
    var a = MemoryRegion.of(allocateGuarded(storageTypes.left, left.array()));
    var b = MemoryRegion.of(allocateGuarded(storageTypes.right, right.array()));
    var target =
        storageTypes.target == storageTypes.left
            ? a
            : storageTypes.target == storageTypes.right
                ? b
                : MemoryRegion.of(allocateGuarded(storageTypes.target, new byte[left.capacity()]));
    loop.reduce(
        target.base(),
        target.address() + GUARD_BYTES,
        a.base(),
        a.address() + GUARD_BYTES,
        b.base(),
        b.address() + GUARD_BYTES,
        left.capacity());
    assertContents(target, expected, name);
    assertContents(a, a == target ? expected : left, name);
    assertContents(b, b == target ? expected : right, name);
  }

  private static void assertContents(MemoryRegion memory, ByteBuffer values, String name) {
    byte[] actual = memory.asSegment().toArray(ValueLayout.JAVA_BYTE);
    assertThat(Arrays.mismatch(actual, addGuards(values)))
        .as("first mismatched byte of %s", name)
        .isEqualTo(-1);
  }

  @Test
  void everyOpOnEveryTypeMatchesReference() {
    for (ReductionCase testCase : listCases()) {
      Reducer reducer = Reducers.create(testCase.operator, testCase.scalar);
      for (int count : new int[] {0, 1, 2, 15, 130}) {
        assertReduces(
            reducer::reduce, testCase, pickStorageTypes(StorageType.values().length), count);
      }
    }
  }

  @Test
  void everyVectorLoopMatchesReference() {
    for (ReductionCase testCase : listCases()) {
      OperandStorageTypes storageTypes = pickStorageTypes(StorageType.values().length);
      AbstractVectorLoop loop =
          VectorLoopWarmup.createVectorLoop(
              testCase.operator,
              testCase.scalar,
              storageTypes.target,
              storageTypes.left,
              storageTypes.right);
      assertReduces(loop::reduce, testCase, storageTypes, 256);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "SUM,INT16,SHORTS",
    "SUM,FLOAT64,DOUBLES",
    "MIN,FLOAT32,NATIVE",
    "SUM,FLOAT16,SHORTS"
  })
  void resultsAreBitIdenticalAfterWarmup(BuiltinOp operator, ScalarType scalar, StorageType storage)
      throws Exception {
    Reducer reducer = Reducers.create(operator, scalar);
    var testCase = new ReductionCase(operator, scalar);
    var combinations =
        List.of(
            new OperandStorageTypes(storage, storage, StorageType.NATIVE),
            new OperandStorageTypes(storage, StorageType.NATIVE, storage));
    var zeros = ReferenceArithmetic.allocateBuffer(scalar.bytes() << 21);
    assertReduces(reducer::reduce, "zeros", combinations.getFirst(), zeros, zeros, zeros);
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().equals("tutti-vector-warmup")) {
        thread.join();
      }
    }
    for (int count = 1; count <= 130; count++) {
      assertReduces(reducer::reduce, testCase, combinations.get(count % 2), count);
    }
    assertReduces(reducer::reduce, testCase, combinations.getLast(), 600_000 / scalar.bytes() + 1);
  }

  @Test
  @Tag("soak")
  @Timeout(600)
  void everyVectorLoopIsCompiledAndMatchesReference() throws Exception {
    for (ReductionCase testCase : listCases()) {
      OperandStorageTypes storageTypes = pickStorageTypes(StorageType.CHARS.ordinal());
      var compiledLoop = new CompletableFuture<AbstractVectorLoop>();
      VectorLoopWarmup.start(
          testCase.operator,
          testCase.scalar,
          storageTypes.target,
          storageTypes.left,
          storageTypes.right,
          compiledLoop::complete);
      assertThat(compiledLoop)
          .as("%s on %s", testCase, storageTypes)
          .succeedsWithin(10, TimeUnit.SECONDS);
      assertReduces(
          compiledLoop.get()::reduce,
          testCase,
          storageTypes,
          testCase.scalar.is16BitFloat() ? 1 << 21 : 1 << 14);
    }
  }

  @Test
  void locatingOpsSelectExtremumWithLowestIndex() {
    for (ReductionCase testCase : listCases()) {
      if (testCase.operator != BuiltinOp.MIN && testCase.operator != BuiltinOp.MAX) continue;
      ScalarType scalar = testCase.scalar;
      Reducer reducer = Reducers.create(BuiltinOp.valueOf(testCase.operator + "_LOC"), scalar);
      int count = 200;
      var a = ReferenceArithmetic.createRandomValues(scalar, count, random);
      var b =
          ReferenceArithmetic.createRandomValues(scalar, count, random)
              .put(0, a, 0, 20 * scalar.bytes());
      var best = ReferenceArithmetic.reduce(testCase.operator, scalar, a, b);
      ByteBuffer left = createLocatedValues(a, scalar),
          right = createLocatedValues(b, scalar),
          expected = ReferenceArithmetic.allocateBuffer(16 * count);
      for (int i = 0; i < count; i++) {
        boolean lower = left.getLong(16 * i + 8) < right.getLong(16 * i + 8);
        boolean selectsLeft =
            isSameValue(a, best, i, scalar) && (lower || !isSameValue(b, best, i, scalar));
        expected.put(16 * i, selectsLeft ? left : right, 16 * i, 16);
      }
      assertReduces(
          reducer::reduce,
          testCase.toString(),
          pickStorageTypes(StorageType.values().length),
          left,
          right,
          expected);
    }
  }

  private ByteBuffer createLocatedValues(ByteBuffer values, ScalarType scalar) {
    var located = ReferenceArithmetic.allocateBuffer(values.capacity() / scalar.bytes() * 16);
    random.nextBytes(located.array());
    for (int i = 0; i < located.capacity() / 16; i++) {
      located.put(16 * i, values, i * scalar.bytes(), scalar.bytes());
    }
    return located;
  }

  private static boolean isSameValue(ByteBuffer a, ByteBuffer b, int i, ScalarType scalar) {
    return scalar.isFloatingPoint()
        ? Double.compare(
                ReferenceArithmetic.getFloat(a, i, scalar),
                ReferenceArithmetic.getFloat(b, i, scalar))
            == 0
        : ReferenceArithmetic.getInteger(a, i, scalar)
            .equals(ReferenceArithmetic.getInteger(b, i, scalar));
  }

  @Test
  void doubleDoubleRelativeErrorIsBounded() {
    for (BuiltinOp operator :
        List.of(BuiltinOp.SUM, BuiltinOp.PRODUCT, BuiltinOp.MIN, BuiltinOp.MAX)) {
      Reducer reducer = Reducers.create(operator, ScalarType.DOUBLE_DOUBLE);
      for (int round = 0; round < 500; round++) {
        double high = Math.scalb(random.nextDouble(-1, 1), random.nextInt(-30, 30));
        double[] a = createDoubleDouble(high);
        double[] b =
            createDoubleDouble(
                round % 3 == 0 ? -high : round % 3 == 1 ? high : random.nextDouble(-9, 9));
        BigDecimal exact =
            switch (operator) {
              case SUM -> toBigDecimal(a).add(toBigDecimal(b));
              case PRODUCT -> toBigDecimal(a).multiply(toBigDecimal(b));
              case MIN -> toBigDecimal(a).min(toBigDecimal(b));
              default -> toBigDecimal(a).max(toBigDecimal(b));
            };
        double[] result = reduce(reducer, a, b);
        assertThat(toBigDecimal(result).subtract(exact).abs())
            .isLessThanOrEqualTo(exact.abs().divide(BigDecimal.TWO.pow(102)));
        assertThat(reduce(reducer, b, a)).isEqualTo(result);
      }
    }
  }

  @Test
  void doubleDoublesTreatSpecialValuesAsDoublesDo() {
    double[] specials = {
      0.0, -0.0, 1, -1, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
    };
    for (BuiltinOp operator :
        List.of(BuiltinOp.SUM, BuiltinOp.PRODUCT, BuiltinOp.MIN, BuiltinOp.MAX)) {
      Reducer pairs = Reducers.create(operator, ScalarType.DOUBLE_DOUBLE);
      Reducer singles = Reducers.create(operator, ScalarType.FLOAT64);
      for (double a : specials) {
        for (double b : specials) {
          double[] result = reduce(pairs, new double[] {a, 0}, new double[] {b, 0});
          assertThat(new double[] {result[0], Math.abs(result[1])})
              .as("%s of %s and %s", operator, a, b)
              .isEqualTo(reduce(singles, new double[] {a, 0}, new double[] {b, 0}));
        }
      }
    }
    double[] large = {Double.MAX_VALUE, 0x1p969};
    assertThat(
            reduce(
                Reducers.create(BuiltinOp.SUM, ScalarType.DOUBLE_DOUBLE),
                large,
                new double[] {0x1p969, 0}))
        .containsExactly(Double.POSITIVE_INFINITY, 0);
  }

  private double[] createDoubleDouble(double high) {
    return new double[] {high, Math.ulp(high) * random.nextDouble(-0.4, 0.4)};
  }

  private static BigDecimal toBigDecimal(double[] pair) {
    return new BigDecimal(pair[0]).add(new BigDecimal(pair[1]));
  }

  private static double[] reduce(Reducer reducer, double[] a, double[] b) {
    double[] result = new double[2];
    long first = StorageType.DOUBLES.baseOffset();
    reducer.reduce(result, first, a, first, b, first, 16);
    return result;
  }
}
