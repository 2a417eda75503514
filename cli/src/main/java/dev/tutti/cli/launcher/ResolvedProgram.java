package dev.tutti.cli.launcher;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.zip.ZipException;

/** The class path and main class to which a PROGRAM argument resolves. */
record ResolvedProgram(String classPath, String mainClass) {
  /** One class from each library on Tutti's class path. */
  static final List<String> LIBRARY_CLASSES =
      List.of(
          "dev.tutti.Job",
          "com.google.errorprone.annotations.Immutable",
          "com.google.gson.Gson",
          "net.openhft.chronicle.bytes.Bytes",
          "net.openhft.chronicle.core.Jvm",
          "org.apfloat.Apfloat",
          "org.jgrapht.Graph",
          "org.jheaps.Heap",
          "org.jspecify.annotations.Nullable",
          "org.slf4j.Logger");

  static ResolvedProgram resolve(String program, String classPath, boolean preview)
      throws IOException {
    if (program.endsWith(".java")) {
      var source = SourceProgram.compile(Path.of(program), addTuttiLibrary(classPath), preview);
      return new ResolvedProgram(
          addTuttiLibrary(joinClassPaths(source.classDirectory().toString(), classPath)),
          source.mainClass());
    }
    if (program.endsWith(".jar")) {
      return new ResolvedProgram(
          addTuttiLibrary(joinClassPaths(program, classPath)),
          readMainClass(requireFile(Path.of(program))));
    }
    String searchPath =
        classPath.isEmpty() ? System.getenv().getOrDefault("CLASSPATH", ".") : classPath;
    if (!containsAnyClass(expandClassPath(addTuttiLibrary(searchPath)), List.of(program))) {
      throw new IllegalArgumentException(
          "%s is not a .java file, a jar, or a class on the class path (%s)"
              .formatted(program, searchPath));
    }
    return new ResolvedProgram(addTuttiLibrary(searchPath), program);
  }

  /** The JVM can use Tutti's ahead-of-time cache only if this is true. */
  boolean hasTuttiFirstOnClassPath() {
    return classPath.startsWith(RankJvm.LIBRARY_CLASS_PATH);
  }

  /** The user's jars come first if they hold their own copy of a library that Tutti uses. */
  private static String addTuttiLibrary(String classPath) throws IOException {
    var jars = new ArrayList<>(expandClassPath(classPath));
    Path libraryDirectory = expandClassPath(RankJvm.LIBRARY_CLASS_PATH).getFirst().getParent();
    jars.removeIf(
        jar -> !Files.isRegularFile(jar) || jar.resolveSibling("").equals(libraryDirectory));
    return containsAnyClass(jars, LIBRARY_CLASSES)
        ? joinClassPaths(classPath, RankJvm.LIBRARY_CLASS_PATH)
        : joinClassPaths(RankJvm.LIBRARY_CLASS_PATH, classPath);
  }

  private static String joinClassPaths(String first, String rest) {
    return rest.isEmpty() ? first : first + File.pathSeparator + rest;
  }

  static Path requireFile(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new IllegalArgumentException("There is no file " + file);
    }
    return file;
  }

  /** Expands wildcards as the {@code java} command does. */
  static List<Path> expandClassPath(String classPath) throws IOException {
    var entries = new ArrayList<Path>();
    for (String entry : classPath.split(File.pathSeparator, -1)) {
      Path path = Path.of(entry).toAbsolutePath();
      if (path.endsWith("*") && Files.isDirectory(path.resolveSibling(""))) {
        try (var jars = Files.newDirectoryStream(path.resolveSibling(""), "*.{jar,JAR}")) {
          jars.forEach(entries::add);
        }
      } else {
        entries.add(path);
      }
    }
    return entries;
  }

  private static String readMainClass(Path jar) throws IOException {
    try (var file = new JarFile(jar.toFile())) {
      var manifest = file.getManifest();
      String name =
          manifest == null
              ? null
              : manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS);
      if (name == null) {
        throw new IllegalArgumentException(
            "%s has no Main-Class. Name the class: -cp %s CLASS".formatted(jar, jar));
      }
      return name.strip();
    } catch (ZipException e) {
      throw new IllegalArgumentException(jar + " is not a jar: " + e.getMessage(), e);
    }
  }

  private static boolean containsAnyClass(List<Path> classPath, List<String> classNames)
      throws IOException {
    var urls = new ArrayList<URL>();
    for (Path entry : classPath) {
      urls.add(entry.toUri().toURL());
    }
    try (var loader = new URLClassLoader(urls.toArray(URL[]::new), null)) {
      return classNames.stream()
          .anyMatch(name -> loader.findResource(name.replace('.', '/') + ".class") != null);
    }
  }
}
