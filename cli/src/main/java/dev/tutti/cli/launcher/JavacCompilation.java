package dev.tutti.cli.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import dev.tutti.launch.check.FileDescriptorLimit;
import dev.tutti.launch.check.JvmFlags;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * One run of javac, which finds sources as {@code java Program.java} does.
 *
 * @param sources the text of each source file that javac read
 */
record JavacCompilation(String mainClass, SequencedMap<Path, String> sources) {
  private static final int MIN_FREE_DESCRIPTOR_COUNT = 8;

  static JavacCompilation compile(
      Path file, List<Path> libraries, boolean preview, Path outputDirectory) throws IOException {
    var options = new ArrayList<>(List.of("-g", "-proc:none", "-Xprefer:source", JvmFlags.VECTORS));
    if (preview) {
      options.addAll(List.of("--enable-preview", "--source", "" + Runtime.version().feature()));
    }
    var javac = ToolProvider.getSystemJavaCompiler();
    var mainFile = new MainSourceFile(file);
    var diagnostics = new DiagnosticCollector<JavaFileObject>();
    try (var fileManager = javac.getStandardFileManager(diagnostics, null, UTF_8)) {
      // Parse first: the package name determines the root of the source path.
      var parseTask =
          javac.getTask(
              new StringWriter(), fileManager, diagnostics, options, null, List.of(mainFile));
      CompilationUnitTree unit = ((JavacTask) parseTask).parse().iterator().next();
      requireNoErrors(file, diagnostics);
      String packageName = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";
      fileManager.setLocationFromPaths(
          StandardLocation.SOURCE_PATH, List.of(findSourceRoot(file, packageName)));
      fileManager.setLocationFromPaths(StandardLocation.CLASS_PATH, libraries);
      fileManager.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(outputDirectory));

      var compilation =
          new JavacCompilation(packageName + findMainClass(unit), new LinkedHashMap<>());
      compilation.sources.put(file.toAbsolutePath(), mainFile.text);
      var task =
          javac.getTask(
              new StringWriter(), fileManager, diagnostics, options, null, List.of(mainFile));
      ((JavacTask) task).addTaskListener(compilation.createSourceRecorder());
      task.call();
      requireNoErrors(file, diagnostics);
      return compilation;
    }
  }

  private TaskListener createSourceRecorder() {
    return new TaskListener() {
      @Override
      public void started(TaskEvent event) {
        if (event.getKind() == TaskEvent.Kind.PARSE) {
          sources.computeIfAbsent(
              Path.of(event.getSourceFile().toUri()), JavacCompilation::readSource);
        }
      }
    };
  }

  private static Path findSourceRoot(Path file, String packagePrefix) {
    Path directory = file.toAbsolutePath().normalize().resolveSibling("");
    if (packagePrefix.isEmpty() || !directory.endsWith(packagePrefix.replace('.', '/'))) {
      return directory;
    }
    return directory.resolve(packagePrefix.replaceAll("[^.]+\\.", "../")).normalize();
  }

  private static String findMainClass(CompilationUnitTree unit) {
    return unit.getTypeDecls().stream()
        .filter(ClassTree.class::isInstance)
        .map(ClassTree.class::cast)
        .min(Comparator.comparing(type -> !hasMain(type)))
        .map(type -> type.getSimpleName().toString())
        .orElseThrow(
            () -> new IllegalArgumentException(unit.getSourceFile().getName() + " has no class"));
  }

  private static boolean hasMain(ClassTree type) {
    return type.getMembers().stream()
        .anyMatch(member -> member instanceof MethodTree m && m.getName().contentEquals("main"));
  }

  private static void requireNoErrors(Path file, DiagnosticCollector<JavaFileObject> diagnostics) {
    String errors =
        diagnostics.getDiagnostics().stream()
            .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
            .map(Object::toString)
            .collect(Collectors.joining("\n"));
    if (!errors.isEmpty()) {
      // javac still holds its jars open, and reports one that it could not open as a source error.
      FileDescriptorLimit.requireAvailable(MIN_FREE_DESCRIPTOR_COUNT, "Compiling " + file);
      throw new IllegalArgumentException(file + " does not compile:\n" + errors);
    }
  }

  private static String readSource(Path file) {
    try {
      return Files.readString(file);
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException(file + " is not UTF-8 text. Save it as UTF-8.", e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The program's main file, whose class names need not match the file name. */
  private static final class MainSourceFile extends SimpleJavaFileObject {
    private final Path file;
    private final String text;

    MainSourceFile(Path file) {
      super(file.toUri(), Kind.SOURCE);
      this.file = file;
      this.text = readSource(file);
    }

    @Override
    public String getName() {
      return file.toString();
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
      return kind == Kind.SOURCE && !simpleName.endsWith("-info");
    }
  }
}
