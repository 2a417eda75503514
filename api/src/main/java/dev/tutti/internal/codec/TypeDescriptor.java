package dev.tutti.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.memory.MemoryRegion;
import dev.tutti.shaded.agrona.UnsafeApi;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.RecordComponent;
import java.util.StringJoiner;
import net.openhft.chronicle.bytes.BytesOut;

/**
 * The type that a derived codec writes. It starts each message, as a hash of the type's structure,
 * which the receiver compares, and a name in UTF-8, which only an error shows.
 */
final class TypeDescriptor {
  /** Longer names are truncated, since every message carries one. */
  private static final int MAX_NAME_LENGTH = 80;

  private final long structureHash;
  private final String name;
  private final byte[] encodedName;

  TypeDescriptor(Class<?> type, long structureHash) {
    this.structureHash = structureHash;
    String fullName = formatName(type);
    name =
        fullName.length() <= MAX_NAME_LENGTH
            ? fullName
            : fullName.substring(0, MAX_NAME_LENGTH - 1).concat("…");
    encodedName = name.getBytes(UTF_8);
  }

  /** Such as {@code Point(int x, int y)}. */
  private static String formatName(Class<?> type) {
    if (!type.isRecord()) {
      return type.getSimpleName();
    }
    var text = new StringJoiner(", ", type.getSimpleName() + "(", ")");
    for (RecordComponent component : type.getRecordComponents()) {
      text.add(component.getType().getSimpleName() + " " + component.getName());
    }
    return text.toString();
  }

  long getEncodedSize() {
    return Long.BYTES + (long) encodedName.length;
  }

  void writeTo(BytesOut<?> out) {
    out.writeLong(structureHash);
    out.write(encodedName);
  }

  /** Whether an encoded descriptor, in native memory, has this structure. */
  boolean matchesEncoded(long address) {
    return UnsafeApi.getLongUnaligned(null, address) == structureHash;
  }

  /** Describes how the {@code encoded} descriptor differs from this one. */
  String describeMismatch(MemoryRegion encoded, int senderRank, int receiverRank) {
    long nameBytes = Math.min(encoded.bytes() - Long.BYTES, 4L * MAX_NAME_LENGTH);
    byte[] sent = encoded.slice(Long.BYTES, nameBytes).asSegment().toArray(ValueLayout.JAVA_BYTE);
    String sentName = new String(sent, UTF_8);
    return "Mismatched types: rank %d sent %s where rank %d expected %s%s"
        .formatted(
            senderRank,
            sentName,
            receiverRank,
            name,
            sentName.equals(name) ? "; a nested type, an enum or a later component differs" : "");
  }
}
