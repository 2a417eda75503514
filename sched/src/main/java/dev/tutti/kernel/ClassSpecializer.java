package dev.tutti.kernel;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Objects;

/**
 * Defines hidden copies of a template class, each with its own values in its static final fields.
 * The JIT folds those as constants and profiles each copy separately, so that a copy is as fast as
 * a dedicated loop, whatever other reductions the program runs.
 *
 * <p>A template must contain no lambda or nested class, since those would refer to the original
 * class.
 */
final class ClassSpecializer {
  private final byte[] bytecode;

  ClassSpecializer(Class<?> templateClass) {
    try (InputStream in =
        templateClass.getResourceAsStream(templateClass.getSimpleName() + ".class")) {
      bytecode = Objects.requireNonNull(in, templateClass.getName()).readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Defines a copy with {@code constants} as its class data, and returns an instance of it. */
  Object specialize(Object... constants) {
    try {
      return MethodHandles.lookup()
          .defineHiddenClassWithClassData(bytecode, List.of(constants), true)
          .lookupClass()
          .getDeclaredConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot specialize a kernel for " + List.of(constants), e);
    }
  }

  /** Returns the constant at {@code index}, for the static initializer of a copy. */
  static <T> T getConstant(MethodHandles.Lookup lookup, int index, Class<T> type) {
    try {
      return Objects.requireNonNull(
          MethodHandles.classDataAt(lookup, ConstantDescs.DEFAULT_NAME, type, index));
    } catch (IllegalAccessException e) {
      throw new LinkageError(lookup + " cannot read its constants", e);
    }
  }
}
