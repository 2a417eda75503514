package dev.tutti.internal.codec;

import dev.tutti.hash.Hashes;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.HashMap;
import java.util.Map;
import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesOut;
import org.jspecify.annotations.Nullable;

/** A record, as its components in order. */
final class RecordFormat implements ValueFormat {
  private final Class<?> type;
  private final Constructor<?> constructor;
  private final Method[] accessors;
  private final NullableFormat[] componentFormats;

  /** By depth; without it, a record that contains itself twice would take exponential time. */
  private final Map<Integer, Long> structureHashes = new HashMap<>();

  RecordFormat(Class<?> type) {
    this.type = type;
    RecordComponent[] components = type.getRecordComponents();
    accessors = new Method[components.length];
    componentFormats = new NullableFormat[components.length];
    Class<?>[] parameters = new Class<?>[components.length];
    for (int i = 0; i < components.length; i++) {
      accessors[i] = makeAccessible(components[i].getAccessor());
      parameters[i] = components[i].getType();
    }
    try {
      constructor = makeAccessible(type.getDeclaredConstructor(parameters));
    } catch (NoSuchMethodException e) {
      throw new LinkageError(type + " lacks its canonical constructor", e);
    }
  }

  void deriveComponents(FormatFactory factory) {
    RecordComponent[] components = type.getRecordComponents();
    for (int i = 0; i < componentFormats.length; i++) {
      String componentName = type.getSimpleName() + "." + components[i].getName();
      componentFormats[i] =
          factory.createNullableFormat(components[i].getGenericType(), componentName);
    }
  }

  /** No value is nested deeper than {@link #MAX_DEPTH}, which ends a recursive type. */
  @Override
  public long hashStructure(int recordDepth) {
    if (recordDepth == MAX_DEPTH) {
      return 0;
    }
    Long memoized = structureHashes.get(recordDepth);
    if (memoized != null) {
      return memoized;
    }
    long hash = Hashes.mix(0, "record");
    for (int i = 0; i < componentFormats.length; i++) {
      hash = Hashes.mix(hash, accessors[i].getName());
      hash = Hashes.mix(hash, componentFormats[i].hashStructure(recordDepth + 1));
    }
    structureHashes.put(recordDepth, hash);
    return hash;
  }

  @Override
  public void write(BytesOut<?> out, Object value, int depth) {
    try {
      for (int i = 0; i < componentFormats.length; i++) {
        componentFormats[i].write(
            out, accessors[i].invoke(value), ValueFormat.incrementDepth(depth));
      }
    } catch (ReflectiveOperationException e) {
      throw createInvocationError("an accessor", e);
    }
  }

  @Override
  public Object read(BytesIn<?> in, int depth) {
    var components = new @Nullable Object[componentFormats.length];
    for (int i = 0; i < componentFormats.length; i++) {
      components[i] = componentFormats[i].read(in, ValueFormat.incrementDepth(depth));
    }
    try {
      return constructor.newInstance(components);
    } catch (ReflectiveOperationException e) {
      throw createInvocationError("the constructor", e);
    }
  }

  private <E extends Executable> E makeAccessible(E member) {
    if (!member.trySetAccessible()) {
      throw new IllegalArgumentException(
          "Tutti cannot access %s: add 'opens %s;' to %s"
              .formatted(type.getName(), type.getPackageName(), type.getModule()));
    }
    return member;
  }

  private IllegalArgumentException createInvocationError(
      String member, ReflectiveOperationException e) {
    Throwable thrown = e instanceof InvocationTargetException ? e.getCause() : e;
    return new IllegalArgumentException(
        "%s of %s threw %s".formatted(member, type.getSimpleName(), thrown), thrown);
  }
}
