package dev.tutti.internal.codec;

import dev.tutti.hash.Hashes;
import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesOut;
import org.jspecify.annotations.Nullable;

/** A format that precedes each value with a presence flag, unless its type is primitive. */
record NullableFormat(ValueFormat format, boolean primitive) {
  void write(BytesOut<?> out, @Nullable Object value, int depth) {
    if (!primitive) {
      ValueFormat.writeFlag(out, value != null);
    }
    if (value != null) {
      format.write(out, value, depth);
    }
  }

  long hashStructure(int recordDepth) {
    return Hashes.mix(format.hashStructure(recordDepth), primitive ? 1 : 0);
  }

  @Nullable Object read(BytesIn<?> in, int depth) {
    return primitive || ValueFormat.readFlag(in) ? format.read(in, depth) : null;
  }
}
