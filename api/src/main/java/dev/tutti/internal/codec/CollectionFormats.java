package dev.tutti.internal.codec;

import dev.tutti.hash.Hashes;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesOut;
import org.jspecify.annotations.Nullable;

/** The formats of values that contain objects. Sets and maps keep their iteration order. */
final class CollectionFormats {
  private CollectionFormats() {}

  /** A source that compares by identity or with a comparator may hold entries that are equal. */
  private static void requireDistinct(int distinctCount, int sentCount, String entries) {
    if (distinctCount != sentCount) {
      throw new IllegalArgumentException(
          "only %d of the %d %s differ by equals".formatted(distinctCount, sentCount, entries));
    }
  }

  record ListFormat(NullableFormat element) implements ValueFormat {
    @Override
    public long hashStructure(int recordDepth) {
      return Hashes.mix(element.hashStructure(recordDepth), "list");
    }

    @Override
    public void write(BytesOut<?> out, Object value, int depth) {
      Collection<?> items = (Collection<?>) value;
      out.writeStopBit(items.size());
      for (Object item : items) {
        element.write(out, item, ValueFormat.incrementDepth(depth));
      }
    }

    @Override
    public List<?> read(BytesIn<?> in, int depth) {
      // Not presized: each of many nested lists could declare all the remaining bytes.
      var list = new ArrayList<@Nullable Object>();
      for (int remaining = ValueFormat.readLength(in, 1); remaining > 0; remaining--) {
        list.add(element.read(in, ValueFormat.incrementDepth(depth)));
      }
      return list;
    }
  }

  /** An array of objects or booleans, as a list. */
  record ArrayFormat(Class<?> elementType, ListFormat elements) implements ValueFormat {
    @Override
    public long hashStructure(int recordDepth) {
      return Hashes.mix(elements.hashStructure(recordDepth), "array");
    }

    @Override
    public void write(BytesOut<?> out, Object array, int depth) {
      int length = Array.getLength(array);
      out.writeStopBit(length);
      for (int i = 0; i < length; i++) {
        elements.element.write(out, Array.get(array, i), ValueFormat.incrementDepth(depth));
      }
    }

    @Override
    public Object read(BytesIn<?> in, int depth) {
      List<?> list = elements.read(in, depth);
      Object array = Array.newInstance(elementType, list.size());
      for (int i = 0; i < list.size(); i++) {
        Array.set(array, i, list.get(i));
      }
      return array;
    }
  }

  record SetFormat(ListFormat elements) implements ValueFormat {
    @Override
    public long hashStructure(int recordDepth) {
      return Hashes.mix(elements.hashStructure(recordDepth), "set");
    }

    @Override
    public void write(BytesOut<?> out, Object set, int depth) {
      elements.write(out, set, depth);
    }

    @Override
    public Set<?> read(BytesIn<?> in, int depth) {
      List<?> list = elements.read(in, depth);
      Set<?> set = new LinkedHashSet<>(list);
      requireDistinct(set.size(), list.size(), "elements of a Set");
      return set;
    }
  }

  record MapFormat(NullableFormat key, NullableFormat value) implements ValueFormat {
    @Override
    public long hashStructure(int recordDepth) {
      return Hashes.mix(
          Hashes.mix(key.hashStructure(recordDepth), "map"), value.hashStructure(recordDepth));
    }

    @Override
    public void write(BytesOut<?> out, Object map, int depth) {
      Map<?, ?> entries = (Map<?, ?>) map;
      out.writeStopBit(entries.size());
      for (Map.Entry<?, ?> entry : entries.entrySet()) {
        key.write(out, entry.getKey(), ValueFormat.incrementDepth(depth));
        value.write(out, entry.getValue(), ValueFormat.incrementDepth(depth));
      }
    }

    @Override
    public Map<?, ?> read(BytesIn<?> in, int depth) {
      var map = new LinkedHashMap<@Nullable Object, @Nullable Object>();
      int entryCount = ValueFormat.readLength(in, 2);
      for (int i = 0; i < entryCount; i++) {
        int entryDepth = ValueFormat.incrementDepth(depth);
        map.put(key.read(in, entryDepth), value.read(in, entryDepth));
      }
      requireDistinct(map.size(), entryCount, "keys of a Map");
      return map;
    }
  }

  record OptionalFormat(NullableFormat element) implements ValueFormat {
    @Override
    public long hashStructure(int recordDepth) {
      return Hashes.mix(element.hashStructure(recordDepth), "optional");
    }

    @Override
    public void write(BytesOut<?> out, Object optional, int depth) {
      element.write(out, ((Optional<?>) optional).orElse(null), ValueFormat.incrementDepth(depth));
    }

    @Override
    public Optional<?> read(BytesIn<?> in, int depth) {
      return Optional.ofNullable(element.read(in, ValueFormat.incrementDepth(depth)));
    }
  }
}
