package dev.tutti.cli.launcher;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Replaces this process by calling POSIX {@code execv}. */
final class PosixExec {
  private PosixExec() {}

  /** Returns only if it fails. */
  static IOException replaceThisProcess(List<String> command, Map<String, String> environment) {
    try (var arena = Arena.ofConfined()) {
      updateEnvironment(environment, arena);
      MemorySegment argv = encodeStringArray(command, arena);
      int _ = (int) linkFunction("execv", ADDRESS, ADDRESS).invokeExact(argv.get(ADDRESS, 0), argv);
      return new IOException("Cannot start " + command.getFirst());
    } catch (Throwable e) {
      return new IOException("Cannot start " + command.getFirst() + ": " + e, e);
    }
  }

  /** Writes only the differences, since decoding and encoding an inherited value may alter it. */
  private static void updateEnvironment(Map<String, String> environment, Arena arena)
      throws Throwable {
    Map<String, String> inherited = new HashMap<>(System.getenv());
    for (var variable : environment.entrySet()) {
      if (!variable.getValue().equals(inherited.remove(variable.getKey()))) {
        MemorySegment name = encodeString(variable.getKey(), arena);
        MemorySegment value = encodeString(variable.getValue(), arena);
        if ((int) linkFunction("setenv", ADDRESS, ADDRESS, JAVA_INT).invokeExact(name, value, 1)
            != 0) {
          throw new IOException("setenv failed for the variable '" + variable.getKey() + "'");
        }
      }
    }
    for (String name : inherited.keySet()) {
      int _ = (int) linkFunction("unsetenv", ADDRESS).invokeExact(encodeString(name, arena));
    }
  }

  private static MethodHandle linkFunction(String name, MemoryLayout... parameters) {
    var linker = Linker.nativeLinker();
    return linker.downcallHandle(
        linker.defaultLookup().findOrThrow(name), FunctionDescriptor.of(JAVA_INT, parameters));
  }

  private static MemorySegment encodeStringArray(List<String> strings, Arena arena) {
    MemorySegment pointers = arena.allocate(ADDRESS, strings.size() + 1L);
    for (int i = 0; i < strings.size(); i++) {
      pointers.setAtIndex(ADDRESS, i, encodeString(strings.get(i), arena));
    }
    return pointers;
  }

  private static MemorySegment encodeString(String text, Arena arena) {
    var charset = Charset.forName(System.getProperty("sun.jnu.encoding"));
    return arena.allocateFrom(JAVA_BYTE, (text + '\0').getBytes(charset));
  }
}
