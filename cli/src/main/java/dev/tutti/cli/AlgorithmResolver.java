package dev.tutti.cli;

import dev.tutti.algorithms.Catalogue;
import dev.tutti.cli.launcher.SourceProgram;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Resolves a command-line argument to algorithms. */
final class AlgorithmResolver {
  private AlgorithmResolver() {}

  /**
   * A SPEC selects one algorithm, and the name of a collective selects all of its algorithms.
   * {@code FILE.java} selects those in the static fields of its main class, and {@code
   * FILE.java:name} one of them.
   */
  static List<Algorithm> resolve(String argument) throws IOException {
    if (argument.endsWith(".java")) {
      return loadDeclaredAlgorithms(Path.of(argument));
    }
    if (argument.contains(".java:")) {
      int colon = argument.lastIndexOf(".java:") + ".java".length();
      List<Algorithm> declared = loadDeclaredAlgorithms(Path.of(argument.substring(0, colon)));
      String name = argument.substring(colon + 1);
      var matches =
          declared.stream().filter(candidate -> candidate.name().equalsIgnoreCase(name)).toList();
      if (matches.isEmpty()) {
        throw new IllegalArgumentException(
            "no algorithm matches " + argument + "; the file declares " + declared);
      }
      return matches;
    }
    return argument.contains("=")
        ? List.of(Catalogue.parse(argument))
        : Catalogue.of(Collective.named(argument));
  }

  private static List<Algorithm> loadDeclaredAlgorithms(Path file) throws IOException {
    var program = SourceProgram.compile(file, System.getProperty("java.class.path"));
    // The loader is never closed: an algorithm's body may load classes whenever it runs.
    var loader =
        new URLClassLoader(
            new URL[] {program.classDirectory().toUri().toURL()}, Algorithm.class.getClassLoader());
    List<Algorithm> algorithms = new ArrayList<>();
    try {
      for (Field field : loader.loadClass(program.mainClass()).getDeclaredFields()) {
        if (field.getType() == Algorithm.class && Modifier.isStatic(field.getModifiers())) {
          field.setAccessible(true);
          if (field.get(null) instanceof Algorithm algorithm) {
            algorithms.add(algorithm);
          }
        }
      }
    } catch (ReflectiveOperationException | ExceptionInInitializerError e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new IllegalArgumentException(file + " failed during class loading: " + cause, e);
    }
    if (algorithms.isEmpty()) {
      throw new IllegalArgumentException(
          file + " has no static field of type Algorithm in its class " + program.mainClass());
    }
    return algorithms;
  }
}
