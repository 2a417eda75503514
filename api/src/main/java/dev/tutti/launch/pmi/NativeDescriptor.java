package dev.tutti.launch.pmi;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tutti.launch.check.LaunchException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Reads and writes an inherited file descriptor, which the JDK has no public way to open. */
final class NativeDescriptor {
  private static final MethodHandle READ = linkFunction("read");
  private static final MethodHandle WRITE = linkFunction("write");

  private NativeDescriptor() {}

  /** Blocks until there is at least one byte. */
  static byte[] read(int descriptor) {
    try (var arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(4096);
      return buffer.asSlice(0, transfer(READ, descriptor, buffer)).toArray(JAVA_BYTE);
    }
  }

  static void write(int descriptor, byte[] bytes) {
    try (var arena = Arena.ofConfined()) {
      MemorySegment remaining = arena.allocateFrom(JAVA_BYTE, bytes);
      while (remaining.byteSize() > 0) {
        remaining = remaining.asSlice(transfer(WRITE, descriptor, remaining));
      }
    }
  }

  private static long transfer(MethodHandle call, int descriptor, MemorySegment bytes) {
    long count;
    try {
      count = (long) call.invokeExact(descriptor, bytes, bytes.byteSize());
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
    if (count <= 0) {
      throw new LaunchException(
          "Descriptor %d is closed. The launcher has ended, or a program between it and Java closed it."
              .formatted(descriptor));
    }
    return count;
  }

  private static MethodHandle linkFunction(String name) {
    var linker = Linker.nativeLinker();
    return linker.downcallHandle(
        linker.defaultLookup().findOrThrow(name),
        FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG));
  }
}
