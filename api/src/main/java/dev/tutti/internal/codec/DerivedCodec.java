package dev.tutti.internal.codec;

import dev.tutti.Codec;
import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesOut;

/** A codec derived from a type's declaration. */
public final class DerivedCodec<T> implements Codec<T> {
  /** Cached, because a program may request a record's codec for every call. */
  private static final ClassValue<DerivedCodec<?>> CODECS =
      new ClassValue<>() {
        @Override
        protected DerivedCodec<?> computeValue(Class<?> type) {
          return new DerivedCodec<>(type);
        }
      };

  private final Class<T> type;
  private final NullableFormat format;
  private final TypeDescriptor descriptor;

  private DerivedCodec(Class<T> type) {
    this.type = type;
    format = new FormatFactory().createNullableFormat(type, type.getSimpleName());
    descriptor = new TypeDescriptor(type, format.hashStructure(0));
  }

  @SuppressWarnings("unchecked") // Each codec is cached under its own type.
  public static <T> Codec<T> of(Class<T> type) {
    return (Codec<T>) CODECS.get(type);
  }

  TypeDescriptor getDescriptor() {
    return descriptor;
  }

  @Override
  public void write(BytesOut<?> out, T value) {
    format.write(out, value, 0);
  }

  @Override
  @SuppressWarnings("NullAway") // Returns null only if the program wrote null.
  public T read(BytesIn<?> in) {
    return type.cast(format.read(in, 0));
  }

  @Override
  public String toString() {
    return "the codec for " + type.getSimpleName();
  }
}
