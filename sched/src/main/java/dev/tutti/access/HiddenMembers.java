package dev.tutti.access;

import dev.tutti.shaded.agrona.LangUtil;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * Finds the members that exported types keep package-private, so that programs cannot call them.
 * The JIT compiler inlines a handle in a static final field, and unlike an interface that the
 * exported package implements, it makes no cycle between packages.
 *
 * @param lookup of a class in the module that declares the members
 */
public record HiddenMembers(MethodHandles.Lookup lookup) {
  public MethodHandle findMethod(Class<?> owner, String name, Class<?>... parameterTypes) {
    try {
      return MethodHandles.privateLookupIn(owner, lookup)
          .unreflect(owner.getDeclaredMethod(name, parameterTypes));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(owner.getName() + "." + name, e);
    }
  }

  public MethodHandle findConstructor(Class<?> owner, Class<?>... parameterTypes) {
    try {
      return MethodHandles.privateLookupIn(owner, lookup)
          .unreflectConstructor(owner.getDeclaredConstructor(parameterTypes));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("a constructor of " + owner.getName(), e);
    }
  }

  /** For a class that is package-private itself. */
  public Class<?> findClass(String name) {
    try {
      return Class.forName(name, false, lookup.lookupClass().getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new LinkageError(name, e);
    }
  }

  /** Throws what a handle threw, unchanged. The return type only lets a caller write "throw". */
  public static AssertionError rethrow(Throwable thrown) {
    LangUtil.rethrowUnchecked(thrown);
    return new AssertionError(thrown);
  }
}
