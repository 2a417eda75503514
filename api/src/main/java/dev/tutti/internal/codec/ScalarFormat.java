package dev.tutti.internal.codec;

import dev.tutti.hash.Hashes;
import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesOut;
import org.jspecify.annotations.Nullable;

/** The formats of primitives, boxed or not, and of strings. */
enum ScalarFormat implements ValueFormat {
  BOOLEAN(boolean.class, Boolean.class),
  BYTE(byte.class, Byte.class),
  CHAR(char.class, Character.class),
  SHORT(short.class, Short.class),
  INT(int.class, Integer.class),
  LONG(long.class, Long.class),
  FLOAT(float.class, Float.class),
  DOUBLE(double.class, Double.class),
  STRING(String.class, String.class);

  private final Class<?> primitiveType;
  private final Class<?> boxedType;

  ScalarFormat(Class<?> primitiveType, Class<?> boxedType) {
    this.primitiveType = primitiveType;
    this.boxedType = boxedType;
  }

  static @Nullable ScalarFormat find(Class<?> type) {
    for (ScalarFormat format : values()) {
      if (type == format.primitiveType || type == format.boxedType) {
        return format;
      }
    }
    return null;
  }

  @Override
  public long hashStructure(int recordDepth) {
    return Hashes.mix(0, name());
  }

  @Override
  public void write(BytesOut<?> out, Object value, int depth) {
    switch (this) {
      case BOOLEAN -> ValueFormat.writeFlag(out, (Boolean) value);
      case BYTE -> out.writeByte((Byte) value);
      case CHAR -> out.writeShort((short) (char) (Character) value);
      case SHORT -> out.writeShort((Short) value);
      case INT -> out.writeInt((Integer) value);
      case LONG -> out.writeLong((Long) value);
      case FLOAT -> out.writeFloat((Float) value);
      case DOUBLE -> out.writeDouble((Double) value);
      case STRING -> out.writeUtf8((String) value);
    }
  }

  @Override
  public Object read(BytesIn<?> in, int depth) {
    return switch (this) {
      case BOOLEAN -> ValueFormat.readFlag(in);
      case BYTE -> in.readByte();
      case CHAR -> (char) in.readShort();
      case SHORT -> in.readShort();
      case INT -> in.readInt();
      case LONG -> in.readLong();
      case FLOAT -> in.readFloat();
      case DOUBLE -> in.readDouble();
      case STRING -> readString(in);
    };
  }

  private static String readString(BytesIn<?> in) {
    int byteCount = ValueFormat.readLength(in, 1);
    var text = new StringBuilder(byteCount);
    in.parseUtf8(text, byteCount);
    return text.toString();
  }
}
