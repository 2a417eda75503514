package dev.tutti.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Codec;
import dev.tutti.TuttiException;
import dev.tutti.memory.MemoryRegion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.BufferOverflowException;
import java.nio.BufferUnderflowException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.Function;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesOut;
import net.openhft.chronicle.bytes.StopCharTesters;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class CodecTest {
  private record LinkedRecord(LinkedRecord next) {}

  private record ParentRecord(List<ParentRecord> children) {}

  private record EmptyRecord() {}

  private record PositiveValue(int value) {
    PositiveValue {
      if (value <= 0) throw new IllegalArgumentException("not positive");
    }
  }

  private record CustomCodec<T>(BiConsumer<BytesOut<?>, T> writer, Function<BytesIn<?>, T> reader)
      implements Codec<T> {
    @Override
    public void write(BytesOut<?> out, T value) {
      writer.accept(out, value);
    }

    @Override
    public T read(BytesIn<?> in) {
      return reader.apply(in);
    }
  }

  private static <T> T roundTrip(T value, Codec<T> codec) {
    return SerializerFixture.decode(SerializerFixture.encode(value, codec), codec);
  }

  private static <T> T decode(Codec<T> codec, byte... body) {
    return SerializerFixture.decode(SerializerFixture.encode(body, new RawBytesCodec()), codec);
  }

  private static void assertFails(ThrowingCallable call, String... fragments) {
    assertThatThrownBy(call).isInstanceOf(TuttiException.class).hasMessageContainingAll(fragments);
  }

  @Test
  void bytesThatACodecSkipsAreSentAsZeros() {
    List<BiConsumer<BytesOut<?>, Integer>> skippers =
        List.of(
            (out, gap) -> out.writeSkip(gap),
            (out, gap) -> out.writePosition(out.writePosition() + gap),
            (out, gap) -> {
              ((Bytes<?>) out).writeByte(out.writePosition() + gap - 1, 0);
              out.writeSkip(gap);
            });
    for (var skipper : skippers) {
      for (int gap : new int[] {1, 200, 300, 9_000, 1_000_000}) {
        var codec =
            new CustomCodec<Integer>(
                (out, bytes) -> {
                  skipper.accept(out, bytes);
                  out.writeByte((byte) 1);
                  skipper.accept(out, bytes);
                },
                _ -> 0);
        byte[] sent = SerializerFixture.encode(gap, codec);
        byte[] expected = new byte[2 * gap + 1];
        expected[gap] = 1;
        assertThat(Arrays.copyOfRange(sent, Long.BYTES, sent.length)).isEqualTo(expected);
      }
    }
  }

  @Test
  void positionalStringWriteSurvivesBufferGrowth() {
    var codec =
        new CustomCodec<Integer>(
            (out, strings) -> {
              var bytes = (Bytes<?>) out;
              bytes.writeSkip(strings % 7);
              for (int i = 0; i < strings; i++) {
                bytes.writePosition(bytes.writeUtf8Limited(bytes.writePosition(), "abcdef", 99));
              }
            },
            _ -> 0);
    for (int strings = 9_000; strings < 9_007; strings++) {
      byte[] sent = SerializerFixture.encode(strings, codec);
      int first = Long.BYTES + strings % 7;
      assertThat(Arrays.copyOfRange(sent, first, sent.length))
          .isEqualTo("\6abcdef".repeat(strings).getBytes(StandardCharsets.US_ASCII));
    }
  }

  @Test
  void recordsWithEveryComponentTypeRoundTrip() {
    assertThat(roundTrip(DecoderFuzzTarget.createSample(), DecoderFuzzTarget.TREE_CODEC))
        .usingRecursiveComparison()
        .isEqualTo(DecoderFuzzTarget.createSample());
    assertThat(roundTrip(new EmptyRecord(), Codec.ofRecord(EmptyRecord.class)))
        .isEqualTo(new EmptyRecord());
  }

  @Test
  void mapsSetsAndOptionalsRoundTripInIterationOrder() {
    @SuppressWarnings("ArrayRecordComponent")
    record Inventory(Map<String, Set<Integer>> items, Optional<Inventory> next, Set<Long>[] rows) {}
    var items = new LinkedHashMap<String, Set<Integer>>();
    items.put("z", new LinkedHashSet<>(Arrays.asList(3, null, 1)));
    items.put(null, Set.of());
    items.put("a", null);
    @SuppressWarnings("unchecked")
    var rows = (Set<Long>[]) new Set<?>[] {Set.of(5L)};
    var last = new Inventory(Map.of(), Optional.empty(), rows);
    var sent = new Inventory(items, Optional.of(last), null);
    Inventory received = roundTrip(sent, Codec.ofRecord(Inventory.class));
    assertThat(received).usingRecursiveComparison().isEqualTo(sent);
    assertThat(received.items().keySet()).containsExactly("z", null, "a");
    assertThat(received.items().get("z")).containsExactly(3, null, 1);
  }

  @Test
  void entriesThatWouldMergeOnArrivalAreRejected() {
    record Entries(Set<List<Long>> set, Map<List<Long>, Long> map) {}
    var map = new IdentityHashMap<List<Long>, Long>();
    map.put(new ArrayList<>(), 1L);
    map.put(new ArrayList<>(), 2L);
    Codec<Entries> codec = Codec.ofRecord(Entries.class);
    assertFails(() -> roundTrip(new Entries(map.keySet(), null), codec), "1 of the 2 elements");
    assertFails(() -> roundTrip(new Entries(null, map), codec), "1 of the 2 keys");
  }

  @Test
  void scalarsAndNullRoundTrip() {
    assertThat(roundTrip(true, Codec.BOOLEAN)).isTrue();
    assertThat(roundTrip(-7, Codec.INTEGER)).isEqualTo(-7);
    assertThat(roundTrip(Long.MIN_VALUE, Codec.LONG)).isEqualTo(Long.MIN_VALUE);
    assertThat(roundTrip(0.1, Codec.DOUBLE)).isEqualTo(0.1);
    assertThat(roundTrip(new float[] {1, -2}, Codec.FLOATS)).containsExactly(1, -2);
    assertThat(roundTrip(new byte[] {1, -2}, Codec.BYTES)).containsExactly(1, -2);
    assertThat(roundTrip(null, Codec.STRING)).isNull();
  }

  @Test
  void stringsRoundTripIncludingInvalidUnicode() {
    var random = new SplittableRandom(1);
    for (int round = 0; round < 600; round++) {
      int bound = new int[] {128, 256, 2048, 65536}[round % 4];
      var text = new StringBuilder();
      random.ints(round < 596 ? round / 2 : 300_000, 0, bound).forEach(c -> text.append((char) c));
      assertThat(roundTrip(text.toString(), Codec.STRING).contentEquals(text))
          .as("round %d", round)
          .isTrue();
    }
  }

  @Test
  void arraysOfAnyLengthRoundTrip() {
    var random = new SplittableRandom(2);
    for (int length : new int[] {0, 1, 511, 512, 513, 1025, 300_001}) {
      long[] longs = random.longs(length).toArray();
      int[] ints = random.ints(length).toArray();
      assertThat(roundTrip(longs, Codec.LONGS)).isEqualTo(longs);
      assertThat(roundTrip(ints, Codec.INTS)).isEqualTo(ints);
    }
  }

  @Test
  void arraysRoundTripThroughUserSuppliedBytes() {
    long[] longs = new SplittableRandom(3).longs(1025).toArray();
    Bytes<?> bytes = Bytes.allocateElasticOnHeap();
    Codec.LONGS.write(bytes, longs);
    assertThat(Codec.LONGS.read(bytes)).isEqualTo(longs);
    assertThat(bytes.readRemaining()).isZero();
  }

  @Test
  void anyContiguousRangeOfObjectsDecodes() {
    long[] offsets = new long[5];
    SerializerFixture.withSerializer(
        Codec.STRING,
        serializer -> {
          MemoryRegion all = serializer.encodeAll(Arrays.asList("a", null, "", "dd"), offsets);
          MemoryRegion tail = all.slice(offsets[1], offsets[4] - offsets[1]);
          assertFails(() -> serializer.decode(0, tail), "one object", "3");
          return assertThat(serializer.decodeAll(0, tail)).containsExactly(null, "", "dd");
        });
    assertThat(
            SerializerFixture.decodeAll(
                SerializerFixture.encodeAll(List.of(), Codec.STRING), Codec.STRING))
        .isEmpty();
    assertThat(roundTrip(new byte[0], new RawBytesCodec())).isEmpty();
  }

  @Test
  void bytesRetainedByCodecCannotAccessMemory() {
    List<BytesOut<?>> written = new ArrayList<>();
    var codec =
        new CustomCodec<BytesIn<?>>(
            (out, _) -> written.add(out.writeLong(1)), in -> in.readSkip(8));
    BytesIn<?> read = roundTrip(null, codec);
    assertThatThrownBy(() -> ((Bytes<?>) read).readLong(0))
        .isInstanceOf(BufferUnderflowException.class);
    assertThatThrownBy(() -> written.getFirst().writeLong(2))
        .isInstanceOf(BufferOverflowException.class);
    assertThatThrownBy(() -> ((Bytes<?>) written.getFirst()).writeLong(0, 2))
        .isInstanceOf(BufferOverflowException.class);
  }

  @Test
  void chronicleTextFormatsSurviveBufferGrowth() {
    var codec =
        new CustomCodec<String>(
            (out, text) ->
                out.write8bit(text)
                    .writeUtf8(text + "é☃")
                    .append8bit(text)
                    .append(' ')
                    .append(0.25),
            in ->
                in.read8bit()
                    + in.readUtf8()
                    + in.parseUtf8(StopCharTesters.SPACE_STOP)
                    + in.parseDouble());
    for (int length = 1; length < 1100; length++) {
      String text = "x".repeat(length);
      assertThat(roundTrip(text, codec)).isEqualTo(text + text + "é☃" + text + "0.25");
    }
  }

  @Test
  void unsupportedComponentIsRejectedAtCodecCreation() {
    record InnerRecord(List<Map<String, Queue<String>>> tables) {}
    record OuterRecord(InnerRecord inner) {}
    record GenericRecord<A>(A first) {}
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codec.ofRecord(OuterRecord.class))
        .withMessageContainingAll("InnerRecord.tables", "java.util.Queue");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codec.ofRecord(GenericRecord.class))
        .withMessageContaining("GenericRecord.first");
  }

  @Test
  void nestingDepthIsLimitedOnEncodeAndDecode() {
    var codec = Codec.ofRecord(LinkedRecord.class);
    LinkedRecord chain = null;
    for (int i = 0; i < 256; i++) {
      chain = new LinkedRecord(chain);
    }
    assertThat(roundTrip(chain, codec)).isEqualTo(chain);
    var tooDeep = new LinkedRecord(chain);
    assertFails(() -> SerializerFixture.encode(tooDeep, codec), "more than 256 deep");
    byte[] deeplyNested = new byte[100_000];
    Arrays.fill(deeplyNested, (byte) 1);
    assertFails(() -> decode(codec, deeplyNested), "more than 256 deep");
    var cycle = new ParentRecord(new ArrayList<>());
    cycle.children.add(cycle);
    assertFails(
        () -> SerializerFixture.encode(cycle, Codec.ofRecord(ParentRecord.class)),
        "contains itself");
  }

  @Test
  void lengthPrefixBeyondMessageEndIsRejected() {
    byte[] huge = {1, -1, -1, -1, -1, 7, 0};
    for (Codec<?> codec : List.of(Codec.STRING, Codec.BYTES, Codec.DOUBLES)) {
      assertFails(() -> decode(codec, huge), "a length of 2147483647", "1 bytes that remain");
    }
    assertFails(
        () -> SerializerFixture.decode(new byte[] {9, 0, 0, 0, 0, 0, 0, 0, 0}, Codec.STRING),
        "truncated");
    assertFails(() -> SerializerFixture.decode(new byte[3], Codec.STRING), "truncated");
  }

  @Test
  void chronicleLengthPrefixBeyondMessageEndIsRejected() {
    List<Function<BytesIn<?>, Object>> readers =
        List.of(
            in -> in.read8bit(),
            in -> in.read8bit(new StringBuilder()),
            in -> in.readEnum(Thread.State.class),
            in -> in.readBigInteger(),
            in -> in.readBigDecimal());
    for (var reader : readers) {
      for (int length : new int[] {2, 1 << 30}) {
        var codec =
            new CustomCodec<>((out, _) -> out.writeStopBit(length).writeByte((byte) 1), reader);
        assertFails(() -> roundTrip(0, codec), "read too much");
      }
    }
    var valid =
        new CustomCodec<List<Object>>(
            (out, _) ->
                out.write8bit((String) null)
                    .writeEnum(Thread.State.NEW)
                    .writeBigDecimal(BigDecimal.TEN),
            in ->
                Arrays.asList(in.read8bit(), in.readEnum(Thread.State.class), in.readBigDecimal()));
    assertThat(roundTrip(null, valid)).containsExactly(null, Thread.State.NEW, BigDecimal.TEN);
  }

  @Test
  void inputStreamEndsAtObjectBoundary() {
    var codec =
        new CustomCodec<byte[]>(
            (out, bytes) -> out.write(bytes),
            in -> {
              try {
                return in.inputStream().readAllBytes();
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
    byte[][] values = {{1, 2}, {}, new byte[40_000]};
    assertThat(
            SerializerFixture.decodeAll(SerializerFixture.encodeAll(List.of(values), codec), codec))
        .containsExactly(values);
  }

  /** The skipped pages are never accessed, so they use no physical memory. */
  @Test
  void singleReadMayExceedTwoGibibytes() {
    long gap = 1L << 31;
    var codec =
        new CustomCodec<Long>(
            (out, value) -> out.writeSkip(gap).writeLong(value), in -> in.readSkip(gap).readLong());
    long value =
        SerializerFixture.withSerializer(
            codec, serializer -> serializer.decode(0, serializer.encode(7L)));
    assertThat(value).isEqualTo(7);
  }

  @Test
  void bufferCoversEveryByteThatCodecAdvancesOver() {
    var codec = new CustomCodec<Integer>((out, value) -> out.writeIntAdv(value, 1 << 26), _ -> 0);
    assertThat(SerializerFixture.encode(1, codec)).hasSize(Long.BYTES + (1 << 26));
    var overflowing =
        new CustomCodec<Integer>((out, _) -> out.writePosition(out.writeLimit()), _ -> 0);
    assertFails(() -> SerializerFixture.encode(1, overflowing), "overflow while writing");
  }

  @Test
  void codecErrorIsReportedLikeException() {
    var codec =
        new CustomCodec<Integer>(
            (_, value) -> {
              if (value == 2) throw new NoClassDefFoundError("Writer");
            },
            _ -> {
              throw new OutOfMemoryError("heap");
            });
    assertFails(() -> roundTrip(2, codec), "Custom", "Writer while writing");
    assertFails(() -> roundTrip(1, codec), "Custom", "heap while reading");
  }

  @Test
  void recordConstructorValidatesOnDecode() {
    assertThat(roundTrip(new PositiveValue(1), Codec.ofRecord(PositiveValue.class)))
        .isEqualTo(new PositiveValue(1));
    assertFails(
        () -> decode(Codec.ofRecord(PositiveValue.class), new byte[] {1, 0, 0, 0, 0}),
        "constructor of Positive",
        "not positive");
  }

  @Test
  void underreadIsReportedWithCodecName() {
    var codec = new CustomCodec<Integer>((out, value) -> out.writeLong(value), in -> in.readInt());
    assertFails(() -> roundTrip(1, codec), "Custom", "read too little: 4 of the 8 bytes");
  }

  @Test
  void overreadCannotAccessNextObject() {
    List<Function<BytesIn<?>, Object>> readers =
        List.of(
            in -> in.readLong(),
            in -> in.readUtf8(),
            in -> in.read8bit(),
            in -> in.readUtf8(new StringBuilder()),
            in -> in.readUtf8(Bytes.allocateElasticOnHeap()),
            in -> in.read8bit(new StringBuilder()),
            in -> in.readEnum(Thread.State.class),
            in -> in.readSkip(-5),
            in -> in.readUnsignedByte(),
            in -> in.readStopBit(),
            in -> in.readBoolean(),
            in -> in.read(new byte[1]));
    for (var reader : readers) {
      var codec =
          new CustomCodec<Object>(
              (out, _) -> out.writeInt(1), in -> in.readInt() + ":" + reader.apply(in));
      byte[] encoded = SerializerFixture.encodeAll(List.of(1, 2, 3), codec);
      assertFails(() -> SerializerFixture.decodeAll(encoded, codec), "read too much", "object 0");
    }
  }

  @Test
  void codecExceptionBecomesTheCause() {
    var thrown = new IllegalStateException("boom");
    var codec =
        new CustomCodec<Integer>(
            (_, value) -> {
              if (value == 2) throw thrown;
            },
            _ -> {
              throw thrown;
            });
    assertThatThrownBy(() -> SerializerFixture.encodeAll(List.of(1, 2), codec))
        .hasCause(thrown)
        .hasMessageContainingAll("boom", "writing", "object 1");
    assertThatThrownBy(() -> roundTrip(1, codec)).hasCause(thrown).hasMessageContaining("reading");
    assertFails(
        () -> roundTrip(1, new CustomCodec<Integer>((out, _) -> out.clear(), _ -> 1)),
        "moved back");
  }
}
