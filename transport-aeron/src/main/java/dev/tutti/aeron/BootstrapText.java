package dev.tutti.aeron;

import dev.tutti.aeron.common.InterfaceInfo;
import dev.tutti.aeron.common.TransportException;
import dev.tutti.aeron.control.ControlAddress;
import dev.tutti.aeron.crypto.EphemeralKey;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Base64;

/** Encodes the values that ranks exchange at start-up as versioned, printable text. */
final class BootstrapText {
  static final String FORMAT = "tutti2.";

  interface FieldEncoder {
    void write(DataOutput out) throws IOException;
  }

  interface FieldDecoder<T> {
    T read(DataInput in) throws IOException;
  }

  private BootstrapText() {}

  static String encode(FieldEncoder encoder) {
    var bytes = new ByteArrayOutputStream();
    try {
      encoder.write(new DataOutputStream(bytes));
    } catch (IOException e) {
      throw TransportException.wrap(e);
    }
    return FORMAT.concat(
        Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.toByteArray()));
  }

  /** Throws {@link TransportException}, which names {@code sourceRank}, if the text is invalid. */
  static <T> T decode(int sourceRank, String text, FieldDecoder<T> decoder) {
    try {
      if (!text.startsWith(FORMAT)) {
        throw new IOException("unknown format");
      }
      byte[] bytes = Base64.getUrlDecoder().decode(text.substring(FORMAT.length()));
      return decoder.read(new DataInputStream(new ByteArrayInputStream(bytes)));
    } catch (IOException | IllegalArgumentException e) {
      throw new TransportException(
          "rank "
              + sourceRank
              + " runs another version of Tutti, or the launcher corrupted its bootstrap record",
          e);
    }
  }

  /** Writes at most 255 bytes, after their count. */
  static void writeBytes(DataOutput out, byte[] bytes) throws IOException {
    out.writeByte(bytes.length);
    out.write(bytes);
  }

  static byte[] readBytes(DataInput in) throws IOException {
    byte[] bytes = new byte[in.readUnsignedByte()];
    in.readFully(bytes);
    return bytes;
  }

  static void writeInterface(DataOutput out, InterfaceInfo address) throws IOException {
    writeBytes(out, address.ip().getAddress());
    out.writeByte(address.prefixBits());
    out.writeShort(address.mtu());
  }

  static InterfaceInfo readInterface(DataInput in) throws IOException {
    return new InterfaceInfo(
        InetAddress.getByAddress(readBytes(in)), in.readUnsignedByte(), in.readUnsignedShort());
  }

  static void writeControlAddress(DataOutput out, ControlAddress address) throws IOException {
    out.writeShort(address.port());
    writeBytes(out, address.publicKey());
  }

  static ControlAddress readControlAddress(DataInput in) throws IOException {
    var address = new ControlAddress(in.readUnsignedShort(), readBytes(in));
    if (!address.isLoopbackOnly() && address.publicKey().length != EphemeralKey.PUBLIC_KEY_BYTES) {
      throw new IOException("invalid public key: length=" + address.publicKey().length);
    }
    return address;
  }
}
