package dev.tutti.internal.codec;

import dev.tutti.hash.Hashes;
import dev.tutti.internal.codec.CollectionFormats.ArrayFormat;
import dev.tutti.internal.codec.CollectionFormats.ListFormat;
import dev.tutti.internal.codec.CollectionFormats.MapFormat;
import dev.tutti.internal.codec.CollectionFormats.OptionalFormat;
import dev.tutti.internal.codec.CollectionFormats.SetFormat;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesOut;
import org.jspecify.annotations.Nullable;

/** Derives the format of one type, and of all that it contains. */
final class FormatFactory {
  /** A record is registered before its components are derived, so that it may contain itself. */
  private final Map<Class<?>, RecordFormat> records = new HashMap<>();

  /** {@code componentName} is for error messages. */
  NullableFormat createNullableFormat(Type type, String componentName) {
    return new NullableFormat(
        createFormat(type, componentName),
        type instanceof Class<?> rawClass && rawClass.isPrimitive());
  }

  private ValueFormat createFormat(Type type, String componentName) {
    ValueFormat format = null;
    if (type instanceof Class<?> rawClass) {
      format = findClassFormat(rawClass, componentName);
    } else if (type instanceof ParameterizedType generic) {
      format = findGenericFormat(generic, componentName);
    } else if (type instanceof GenericArrayType array) {
      format = createArrayFormat(array.getGenericComponentType(), componentName);
    }
    if (format == null) {
      throw new IllegalArgumentException(
          ("%s holds a %s, but Codec.ofRecord handles only primitives, strings, enums, arrays, List,"
                  + " Set, Map, Optional and records without type parameters: write a Codec for it")
              .formatted(componentName, type.getTypeName()));
    }
    return format;
  }

  private @Nullable ValueFormat findClassFormat(Class<?> type, String componentName) {
    if (type.isRecord()) {
      return getRecordFormat(type);
    }
    if (type.isEnum()) {
      return new EnumFormat(List.of(type.getEnumConstants()));
    }
    return type.isArray()
        ? createArrayFormat(type.componentType(), componentName)
        : ScalarFormat.find(type);
  }

  private @Nullable ValueFormat findGenericFormat(ParameterizedType type, String componentName) {
    Type rawType = type.getRawType();
    IntFunction<NullableFormat> argument =
        index -> createNullableFormat(type.getActualTypeArguments()[index], componentName);
    if (rawType == List.class) {
      return new ListFormat(argument.apply(0));
    }
    if (rawType == Set.class) {
      return new SetFormat(new ListFormat(argument.apply(0)));
    }
    if (rawType == Map.class) {
      return new MapFormat(argument.apply(0), argument.apply(1));
    }
    return rawType == Optional.class ? new OptionalFormat(argument.apply(0)) : null;
  }

  private ValueFormat getRecordFormat(Class<?> type) {
    RecordFormat format = records.get(type);
    if (format == null) {
      format = new RecordFormat(type);
      records.put(type, format);
      format.deriveComponents(this);
    }
    return format;
  }

  private ValueFormat createArrayFormat(Type element, String componentName) {
    if (element instanceof Class<?> rawClass
        && rawClass.isPrimitive()
        && rawClass != boolean.class) {
      return new NumberArrayFormat(rawClass);
    }
    var elements = new ListFormat(createNullableFormat(element, componentName));
    return new ArrayFormat(getErasure(element), elements);
  }

  /** {@code type} must have a format. */
  private static Class<?> getErasure(Type type) {
    if (type instanceof GenericArrayType array) {
      return getErasure(array.getGenericComponentType()).arrayType();
    }
    return (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
  }

  private record EnumFormat(List<?> constants) implements ValueFormat {
    @Override
    public long hashStructure(int recordDepth) {
      long hash = Hashes.mix(0, "enum");
      for (Object constant : constants) {
        hash = Hashes.mix(Hashes.mix(hash, ((Enum<?>) constant).name()), 0);
      }
      return hash;
    }

    @Override
    public void write(BytesOut<?> out, Object value, int depth) {
      out.writeStopBit(((Enum<?>) value).ordinal());
    }

    @Override
    public Object read(BytesIn<?> in, int depth) {
      long ordinal = in.readStopBit();
      if (ordinal < 0 || ordinal >= constants.size()) {
        throw new IllegalArgumentException(
            "enum ordinal " + ordinal + " is out of range for " + constants);
      }
      return constants.get((int) ordinal);
    }
  }
}
