package dev.tutti.show.render;

import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.io.Writer;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes the string values of the members in {@code internedNames} as indices into a table. */
final class InterningJsonWriter extends JsonWriter {
  private final Set<String> internedNames;
  private final Map<String, Integer> indexByString = new LinkedHashMap<>();
  private boolean isInternedMember;

  InterningJsonWriter(Writer out, Set<String> internedNames) {
    super(out);
    this.internedNames = internedNames;
  }

  /** Returns a view of the table, which grows as values are written. */
  Collection<String> getStringTable() {
    return indexByString.keySet();
  }

  @Override
  public JsonWriter name(String name) throws IOException {
    isInternedMember = internedNames.contains(name);
    return super.name(name);
  }

  @Override
  public JsonWriter value(@Nullable String value) throws IOException {
    if (!isInternedMember || value == null) {
      return super.value(value);
    }
    long index = indexByString.computeIfAbsent(value, _ -> indexByString.size());
    return super.value(index);
  }
}
