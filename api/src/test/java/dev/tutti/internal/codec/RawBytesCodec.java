package dev.tutti.internal.codec;

import dev.tutti.Codec;
import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesOut;

/** Writes a byte array without a length prefix. */
final class RawBytesCodec implements Codec<byte[]> {
  @Override
  public void write(BytesOut<?> out, byte[] value) {
    out.write(value);
  }

  @Override
  public byte[] read(BytesIn<?> in) {
    byte[] value = new byte[(int) in.readRemaining()];
    in.read(value);
    return value;
  }
}
