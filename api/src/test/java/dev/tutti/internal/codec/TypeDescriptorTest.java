package dev.tutti.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Codec;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class TypeDescriptorTest {
  enum VerticalDirection {
    UP,
    DOWN
  }

  enum ReversedDirection {
    DOWN,
    UP
  }

  private static <T> void assertMismatch(T value, Codec<T> writer, Codec<?> reader) {
    assertThatThrownBy(
            () -> SerializerFixture.decode(SerializerFixture.encode(value, writer), reader))
        .hasMessageStartingWith("Mismatched types");
  }

  @Test
  void typesOfEqualSizeAreDistinguished() {
    assertMismatch(new int[1], Codec.INTS, Codec.FLOATS);
    assertMismatch(new long[1], Codec.LONGS, Codec.DOUBLES);
    assertMismatch("a", Codec.STRING, Codec.BYTES);
  }

  @Test
  void nestedTypesAndEnumConstantsAreCompared() {
    record ForwardMove(List<VerticalDirection> path) {}
    record ReversedMove(List<ReversedDirection> path) {}
    assertMismatch(
        new ForwardMove(List.of(VerticalDirection.UP)),
        Codec.ofRecord(ForwardMove.class),
        Codec.ofRecord(ReversedMove.class));
  }

  @Test
  void recursiveRecordsOfOneStructureInteroperate() {
    record TreeRecord(int key, TreeRecord left, TreeRecord right) {}
    record EquivalentTreeRecord(int key, EquivalentTreeRecord left, EquivalentTreeRecord right) {}
    byte[] encoded =
        SerializerFixture.encode(
            new TreeRecord(1, new TreeRecord(2, null, null), null),
            Codec.ofRecord(TreeRecord.class));
    assertThat(SerializerFixture.decode(encoded, Codec.ofRecord(EquivalentTreeRecord.class)))
        .isEqualTo(new EquivalentTreeRecord(1, new EquivalentTreeRecord(2, null, null), null));
  }
}
