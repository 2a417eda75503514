package dev.tutti.launch.pmi;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.tutti.launch.check.LaunchException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Bindings to {@code libpmix}, since PMIx standardizes a C ABI and no wire protocol. */
final class PmixClient {
  private static final String LIBRARY_NAME = "libpmix.so.2";

  // pmix_proc_t is {char nspace[256]; uint32_t rank}.
  private static final int PROC_RANK_OFFSET = 256;
  private static final int PROC_BYTES = 260;

  // pmix_value_t is {uint16_t type; union data}.
  private static final int VALUE_DATA_OFFSET = 8;
  private static final int VALUE_BYTES = 32;

  // pmix_info_t is {char key[512]; uint32_t flags; pmix_value_t value}.
  private static final int INFO_VALUE_OFFSET = 520;

  private static final short TYPE_BOOL = 1;
  private static final short TYPE_STRING = 3;
  private static final byte SCOPE_GLOBAL = 3;
  private static final int RANK_WILDCARD = 0xfffffffe;

  private final SymbolLookup library = loadLibrary();
  private final MemorySegment localProc = Arena.global().allocate(PROC_BYTES, Integer.BYTES);

  void initialize() {
    invokeFunction("PMIx_Init", localProc, MemorySegment.NULL, 0L);
  }

  void finalizeSession() {
    invokeFunction("PMIx_Finalize", MemorySegment.NULL, 0L);
  }

  int getJobAttribute(String key) {
    return getValue(RANK_WILDCARD, key).get(JAVA_INT, VALUE_DATA_OFFSET);
  }

  String getString(int rank, String key) {
    MemorySegment string = getValue(rank, key).get(ADDRESS, VALUE_DATA_OFFSET);
    return string.reinterpret(Long.MAX_VALUE).getString(0);
  }

  void putString(String key, String text) {
    try (var arena = Arena.ofConfined()) {
      MemorySegment value = arena.allocate(VALUE_BYTES, Long.BYTES);
      value.set(JAVA_SHORT, 0, TYPE_STRING);
      value.set(ADDRESS, VALUE_DATA_OFFSET, arena.allocateFrom(text));
      invokeFunction("PMIx_Put", SCOPE_GLOBAL, arena.allocateFrom(key), value);
      invokeFunction("PMIx_Commit");
    }
  }

  /** Blocks until all ranks have called it, and makes their values available locally. */
  void awaitFence() {
    try (var arena = Arena.ofConfined()) {
      MemorySegment info = arena.allocate(INFO_VALUE_OFFSET + VALUE_BYTES, Long.BYTES);
      info.setString(0, "pmix.collect");
      info.set(JAVA_SHORT, INFO_VALUE_OFFSET, TYPE_BOOL);
      info.set(JAVA_BYTE, INFO_VALUE_OFFSET + VALUE_DATA_OFFSET, (byte) 1);
      invokeFunction("PMIx_Fence", MemorySegment.NULL, 0L, info, 1L);
    }
  }

  /** The value is not freed: before PMIx 4.2 that takes a C macro. It is one line for each rank. */
  private MemorySegment getValue(int rank, String key) {
    try (var arena = Arena.ofConfined()) {
      MemorySegment proc = arena.allocate(PROC_BYTES, Integer.BYTES).copyFrom(localProc);
      proc.set(JAVA_INT, PROC_RANK_OFFSET, rank);
      MemorySegment result = arena.allocate(ADDRESS);
      invokeFunction("PMIx_Get", proc, arena.allocateFrom(key), MemorySegment.NULL, 0L, result);
      return result.get(ADDRESS, 0).reinterpret(VALUE_BYTES);
    }
  }

  private void invokeFunction(String name, Object... arguments) {
    var layouts = Stream.of(arguments).map(PmixClient::getLayout).toArray(MemoryLayout[]::new);
    var function =
        Linker.nativeLinker()
            .downcallHandle(library.findOrThrow(name), FunctionDescriptor.of(JAVA_INT, layouts));
    int status;
    try {
      status = (int) function.invokeWithArguments(arguments);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
    if (status != 0) {
      throw new LaunchException(
          "PMIX_RANK is set, but %s returned status %d. If no launcher started this process, unset the PMIX_ variables."
              .formatted(name, status));
    }
  }

  private static MemoryLayout getLayout(Object argument) {
    return switch (argument) {
      case Byte _ -> JAVA_BYTE;
      case Long _ -> JAVA_LONG;
      default -> ADDRESS;
    };
  }

  private static SymbolLookup loadLibrary() {
    try {
      String library = findLauncherLibrary().map(Path::toString).orElse(LIBRARY_NAME);
      return SymbolLookup.libraryLookup(library, Arena.global());
    } catch (IllegalArgumentException _) {
      throw new LaunchException(
          "PMIX_RANK is set, but %s cannot be loaded. Add the launcher's library directory to LD_LIBRARY_PATH."
              .formatted(LIBRARY_NAME));
    }
  }

  /** A launcher in PREFIX/bin has its library in PREFIX/lib, which the loader may not search. */
  private static Optional<Path> findLauncherLibrary() {
    return Stream.iterate(
            ProcessHandle.current().parent(),
            Optional::isPresent,
            ancestor -> ancestor.flatMap(ProcessHandle::parent))
        .flatMap(ancestor -> ancestor.flatMap(process -> process.info().command()).stream())
        .map(executable -> Path.of(executable).resolveSibling("../lib/" + LIBRARY_NAME))
        .filter(Files::isRegularFile)
        .findFirst();
  }
}
