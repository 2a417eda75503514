package dev.tutti.tests.launch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.launch.check.JvmFlags;
import dev.tutti.tests.Command;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The forms of the PROGRAM argument of {@code tutti run}. */
@Tag("slow")
class ProgramArgumentTest {
  @TempDir Path directory;

  @Test
  void aCompactSourceFileIsCompiledOnceUntilItsSiblingChanges() throws IOException {
    writeFile(
        "a b/Hello.java",
        """
        \uFEFFvoid main() {\r
          IO.println(Sibling.WORD + " " + getClass().getResource("Hello.class"));\r
        }\r
        """);
    writeFile("a b/Sibling.java", "class Sibling { static final String WORD = \"old\"; }");
    writeFile("a b/Unused.java", "does not compile");
    List<String> first = createRunCommand("a b/Hello.java").run().getLinesOfCleanRun();
    Path compiled = Path.of(URI.create(first.getFirst().substring("old ".length())));
    Object file = Files.getAttribute(compiled, "fileKey");

    assertThat(createRunCommand("a b/Hello.java").run().getLinesOfCleanRun()).isEqualTo(first);
    assertThat(Files.getAttribute(compiled, "fileKey")).isEqualTo(file);

    writeFile("a b/Sibling.java", "class Sibling { static final String WORD = \"new\"; }");
    assertThat(createRunCommand("a b/Hello.java").run().getLinesOfCleanRun().getFirst())
        .startsWith("new ");
  }

  @Test
  void aSourceFileFindsOtherPackagesAndJars() throws IOException {
    writeFile(
        "lib/Word.java",
        "package lib; public class Word { public static int one() { return 1; } }");
    runTool("javac", "-d", directory + "/classes", directory + "/lib/Word.java");
    runTool("jar", "cf", directory + "/lib/word.jar", "-C", directory + "/classes", ".");
    writeFile("src/q/Two.java", "package q; public class Two { public static int two = 2; }");
    writeFile(
        "src/p/Main.java",
        """
        package p;
        record First() {}
        public class Other {
          public static void main(String[] args) { IO.println(lib.Word.one() + q.Two.two); }
        }
        """);
    assertThat(createRunCommand("-cp", "lib/*", "src/p/Main.java").run().getLinesOfCleanRun())
        .containsExactly("3");
  }

  @Test
  void aJarRunsItsMainClassWithEveryArgumentAsGiven() throws IOException {
    writeFile("Echo.java", "void main(String[] args) { IO.println(List.of(args)); }");
    runTool("javac", "-d", directory + "/classes", directory + "/Echo.java");
    runTool("jar", "cfe", directory + "/echo.jar", "Echo", "-C", directory + "/classes", ".");
    assertThat(
            createRunCommand("echo.jar", "-n", "--help", "@Echo.java", "a b", "", "--", "%r")
                .run()
                .getLinesOfCleanRun())
        .containsExactly("[-n, --help, @Echo.java, a b, , --, %r]");
  }

  @Test
  void programLibraryTakesPrecedenceOverBundledLibrary() throws IOException {
    writeFile(
        "Gson.java",
        "package com.google.gson; public class Gson { void main() { IO.println(\"own\"); } }");
    runTool("javac", "-d", directory + "/classes", directory + "/Gson.java");
    runTool(
        "jar",
        "cfe",
        directory + "/own.jar",
        "com.google.gson.Gson",
        "-C",
        directory + "/classes",
        ".");
    assertThat(createRunCommand("own.jar").run().getLinesOfCleanRun()).containsExactly("own");
  }

  @Test
  void theScriptPassesTheFlagsThatItsStartupCacheWasMadeWith() {
    assertThat(Command.REPOSITORY_ROOT.resolve("cli/src/main/sh/tutti"))
        .content()
        .contains(JvmFlags.ACCESS);
  }

  @ParameterizedTest
  @CsvSource({
    "Bad.java, Bad.java:1: error: incompatible types",
    "Missing.java, There is no file Missing.java",
    "Bad, Bad is not a .java file",
    "bad.jar, bad.jar is not a jar",
    "--transport=tcp Bad.java, 'must be auto, ipc, udp or network'",
    "--tranport=udp Bad.java, --transport"
  })
  void invalidInputPrintsOneMessage(String arguments, String message) throws IOException {
    writeFile("Bad.java", "void main() { int x = \"\"; }");
    writeFile("bad.jar", "text");
    var result = createRunCommand((Object[]) arguments.split(" ")).run();
    assertThat(result.err()).containsOnlyOnce(message).doesNotContain("\tat ");
    assertThat(result.exitCode()).isEqualTo(2);
  }

  private Command createRunCommand(Object... arguments) {
    return Command.tutti("run", "-n", 1).addArguments(arguments).withDirectory(directory);
  }

  private void writeFile(String name, String text) throws IOException {
    Files.createDirectories(directory.resolve(name).getParent());
    Files.writeString(directory.resolve(name), text);
  }

  private static void runTool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }
}
