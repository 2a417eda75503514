package dev.tutti.tests.launch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.tests.ArchitectureTest;
import dev.tutti.tests.Command;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Installs Tutti as a clone, as an archive and as a dependency. */
@Tag("integration")
@Timeout(600)
class InstallingTest {
  private static final Duration BUILD_TIMEOUT = Duration.ofMinutes(9);
  private static final String SIZE_PROGRAM =
      "void main() { dev.tutti.Job.run(world -> IO.println(world.size())); }";

  /** Prints whether the AOT cache is in use: a JVM that rejects it disables class sharing. */
  private static final String AOT_CACHE_PROGRAM =
      """
      void main() {
        var flags = java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments();
        boolean sharing = System.getProperty("java.vm.info").contains("sharing");
        IO.println(sharing && flags.toString().contains("AOTCache"));
      }
      """;

  @TempDir static Path repository;
  @TempDir Path directory;

  /** Installs into a temporary repository that links to the user's other artifacts. */
  @BeforeAll
  @Timeout(600)
  static void installArtifacts() throws IOException {
    try (var groups = Files.list(Path.of(System.getProperty("localRepository")))) {
      for (Path group : groups.filter(group -> !group.endsWith("dev")).toList()) {
        Files.createSymbolicLink(repository.resolve(group.getFileName()), group);
      }
    }
    createMavenCommand("-Prelease", "-Dmaven.test.skip", "-pl", "spark", "-am", "clean", "install")
        .run()
        .assertSuccess();
  }

  /** JUnit would warn of each link as it deleted it. */
  @AfterAll
  static void deleteLinks() throws IOException {
    try (var links = Files.newDirectoryStream(repository, Files::isSymbolicLink)) {
      for (Path link : links) {
        Files.delete(link);
      }
    }
  }

  @Test
  void ranksThatStartTogetherInAFreshCloneBuildItOnce() throws IOException {
    Command.of("git", "clone", "-q", "file://" + Command.REPOSITORY_ROOT, "a clone")
        .withDirectory(directory)
        .run()
        .assertSuccess();
    Files.writeString(directory.resolve("Size.java"), SIZE_PROGRAM);
    try (var zero = createRankCommand(0).start();
        var one = createRankCommand(1).start()) {
      var results = List.of(zero.awaitExit().assertSuccess(), one.awaitExit().assertSuccess());
      assertThat(results).extracting(Command.CommandResult::out).containsOnly("2\n");
      assertThat(results)
          .extracting(Command.CommandResult::err)
          .containsExactlyInAnyOrder("", "tutti: building...\n");
    }
  }

  @Test
  void theArchiveRunsFromAnyDirectoryThroughALinkWithoutMaven() throws IOException {
    String archive =
        Command.of("scripts/archive")
            .withTimeout(BUILD_TIMEOUT)
            .run()
            .assertSuccess()
            .out()
            .strip();
    Path home = Files.createDirectory(directory.resolve("my tools"));
    Command.of("tar", "-xzf", archive, "--strip-components=1")
        .withDirectory(home)
        .run()
        .assertSuccess();
    Path bin = Files.createDirectory(directory.resolve("bin"));
    Path link = Files.createSymbolicLink(bin.resolve("tutti"), Path.of("../my tools/bin/tutti"));
    Files.createSymbolicLink(bin.resolve("mvn"), Path.of("/bin/false"));
    Files.writeString(directory.resolve("Size.java"), SIZE_PROGRAM);

    var run =
        Command.of(link, "run", "-n", 2, "Size.java")
            .withDirectory(directory)
            .withoutVariable("JAVA_HOME");
    run.withVariable("PATH", bin + ":/usr/bin:/bin")
        .withVariable("XDG_CACHE_HOME", directory.resolve("a cache"));
    assertThat(run.run().getLinesOfCleanRun()).containsExactly("2", "2");
    Command.of(link, "prepare").run().assertSuccess();
    Files.writeString(directory.resolve("Cached.java"), AOT_CACHE_PROGRAM);
    assertThat(
            Command.of(link, "run", "-n", 1, "Cached.java")
                .withDirectory(directory)
                .run()
                .getLinesOfCleanRun())
        .containsExactly("true");
    assertThat(Command.of(link, "--version").run().out()).matches("tutti \\d+\\.\\d+\\.\\d+\n");
    assertThat(Command.of(link, "completion").run().out()).contains("--transport", "--ranks");

    String notice = Files.readString(home.resolve("NOTICE"));
    assertThat(Pattern.compile("licenses/\\S+\\w").matcher(notice).results())
        .isNotEmpty()
        .allSatisfy(text -> assertThat(home.resolve(text.group())).isNotEmptyFile());
    try (var jars = Files.newDirectoryStream(home.resolve("lib"), "*.jar")) {
      assertThat(jars)
          .map(jar -> jar.getFileName().toString().replaceFirst("-v?\\d.*", ""))
          .filteredOn(name -> !name.startsWith("tutti-"))
          .isNotEmpty()
          .allSatisfy(name -> assertThat(notice).contains(name));
    }
  }

  @Test
  void eachArtifactComesWithSourcesAndJavadoc() {
    for (String module :
        List.of("sched", "dsl", "algorithms", "show", "transport-aeron", "api", "spark")) {
      assertThat(repository.resolve("dev/tutti/tutti-" + module))
          .isDirectoryRecursivelyContaining("glob:**-sources.jar")
          .isDirectoryRecursivelyContaining("glob:**-javadoc.jar");
    }
  }

  @Test
  void anOutsideProjectRunsAJobInItsTestsOrReportsTheMissingFlags() throws IOException {
    Path project = copyExample("maven");
    assertThat(createMavenCommand("test").withDirectory(project).run().assertSuccess().out())
        .contains("Tests run: 1, Failures: 0");

    String pom = Files.readString(project.resolve("pom.xml"));
    String flags = pom.lines().filter(line -> line.contains("argLine")).findFirst().orElseThrow();
    Files.writeString(project.resolve("pom.xml"), pom.replace(flags, ""));
    var result = createMavenCommand("test").withDirectory(project).run();
    assertThat(result.exitCode()).isNotZero();
    assertThat(result.out()).contains(flags.strip(), "Gradle:", "java:");
  }

  @Test
  void anOutsideProjectRunsOnTheClassPathOnTheModulePathAndShaded() throws IOException {
    Path target = copyExample("modular").resolve("target");
    createMavenCommand("package").withDirectory(target.getParent()).run().assertSuccess();
    String mainClass = "org.example.app.Main";
    String mainModule = "org.example.app/" + mainClass;

    assertRunsWithSuggestedFlags(target, "-cp", "classes:lib/*", mainClass);
    assertRunsWithSuggestedFlags(target, "-p", "classes:lib", "-m", mainModule);
    assertRunsWithSuggestedFlags(target, "-cp", "shaded.jar", mainClass);

    try (var jars = Files.list(target.resolve("lib"))) {
      assertThat(jars.mapToLong(jar -> jar.toFile().length()).sum()).isBetween(1L, 8_000_000L);
    }
  }

  @Test
  void aJobRunsBesideTheProgramsOwnAeronAndIgnoresItsProperties() throws IOException {
    Path project = copyExample("modular");
    Path sources = project.resolve("src/main/java");
    Files.copy(
        Command.REPOSITORY_ROOT.resolve("tests/src/test/resources/OwnAeron/Main.java"),
        sources.resolve("org/example/app/Main.java"),
        StandardCopyOption.REPLACE_EXISTING);
    insertBefore(
        sources.resolve("module-info.java"),
        "requires",
        "requires io.aeron.client; requires io.aeron.driver; requires org.agrona;");
    insertBefore(
        project.resolve("pom.xml"),
        "</dependencies>",
        """
        <dependency>
          <groupId>io.aeron</groupId><artifactId>aeron-driver</artifactId><version>1.48.11</version>
        </dependency>
        """);
    createMavenCommand("package").withDirectory(project).run().assertSuccess();

    var classPathFlag = "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED";
    var modulePathFlag = "--add-opens=java.base/jdk.internal.misc=dev.tutti.shaded,org.agrona";
    for (var arguments :
        List.of(
            List.of(classPathFlag, "-cp", "classes:lib/*", "org.example.app.Main"),
            List.of(
                modulePathFlag, "-p", "classes:lib", "-m", "org.example.app/org.example.app.Main"),
            List.of(classPathFlag, "-cp", "shaded.jar", "org.example.app.Main"))) {
      var command =
          Command.of(
                  Path.of(System.getProperty("java.home"), "bin", "java"),
                  "-Dtutti.transport=udp",
                  "-Daeron.dir=" + directory.resolve("aeron"),
                  "-Daeron.mtu.length=4096",
                  // A driver that reads this property does not start.
                  "-Daeron.driver.resolver.interface=invalid")
              .addArguments(arguments.toArray())
              .withDirectory(project.resolve("target"));
      assertThat(command.run().assertSuccess().out())
          .isEqualTo("sum 3\nsum 3\nAeron 1.48.11, mtu 4096\n");
    }
  }

  private static void insertBefore(Path file, String marker, String text) throws IOException {
    var contents = new StringBuilder(Files.readString(file));
    Files.writeString(file, contents.insert(contents.indexOf(marker), text));
  }

  @Test
  void modulesExportAndDocumentOnlyThePublicPackages() throws IOException {
    List<Path> jars;
    try (var files = Files.walk(repository.resolve("dev"))) {
      // tutti-spark is no module, since Spark runs only on the class path.
      jars =
          files
              .filter(file ->
                  file.toString().endsWith(".jar")
                      && !file.getFileName().toString().startsWith("tutti-spark"))
              .toList();
    }
    var exported = new HashSet<String>();
    var documented = new HashSet<String>();
    for (Path jar : jars) {
      if (jar.toString().endsWith("-javadoc.jar")) {
        try (var zip = new ZipFile(jar.toFile())) {
          zip.stream()
              .map(entry -> Path.of(entry.getName()))
              .filter(entry -> entry.endsWith("package-summary.html"))
              .map(entry -> entry.subpath(1, entry.getNameCount() - 1).toString().replace('/', '.'))
              .forEach(documented::add);
        }
      } else if (!jar.toString().endsWith("-sources.jar")) {
        ModuleFinder.of(jar).findAll().stream()
            .flatMap(module -> module.descriptor().exports().stream())
            .filter(export -> !export.isQualified())
            .forEach(export -> exported.add(export.source()));
      }
    }
    assertThat(exported).isEqualTo(ArchitectureTest.EXPORTED_PACKAGES);
    assertThat(documented).isEqualTo(exported);
  }

  @Test
  void theSparkExampleRunsAndItsJarContainsNoSpark() throws IOException {
    Path project = copyExample("spark");
    var result = createMavenCommand("package", "exec:exec").withDirectory(project).run();
    assertThat(result.assertSuccess().out()).contains("The coefficients agree");
    try (var jar = new ZipFile(project.resolve("target/logistic-fit.jar").toFile())) {
      assertThat(jar.stream().map(entry -> entry.getName()))
          .contains("dev/tutti/spark/TuttiSpark.class")
          .noneMatch(name -> name.startsWith("org/apache/spark") || name.startsWith("scala"));
    }
  }

  /** Runs examples/modular without flags, then with those that its error message suggests. */
  private void assertRunsWithSuggestedFlags(Path target, Object... arguments) throws IOException {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    Path page = Files.createTempDirectory(directory, "output").resolve("allreduce.html");
    var failure =
        Command.of(java).addArguments(arguments).addArguments(page).withDirectory(target).run();
    var suggestion = Pattern.compile("java: +java (.*) \\.{3}").matcher(failure.err());
    assertThat(suggestion.find()).as(failure.err()).isTrue();

    var result =
        Command.of(java)
            .addArguments((Object[]) suggestion.group(1).split(" "))
            .addArguments(arguments)
            .addArguments(page)
            .withDirectory(target)
            .run();
    assertThat(result.assertSuccess().out()).endsWith("2 Greeting[rank=1, text=hello]\n");
    assertThat(page).content().contains("allreduce");
  }

  private Command createRankCommand(int rank) {
    return Command.of(directory.resolve("a clone/tutti"), "exec", "Size.java")
        .withDirectory(directory)
        .withTimeout(BUILD_TIMEOUT)
        .withoutVariable("JAVA_HOME")
        .withVariable("RANK", rank)
        .withVariable("WORLD_SIZE", 2)
        .withVariable("LOCAL_WORLD_SIZE", 2)
        .withVariable("TORCHELASTIC_RUN_ID", directory);
  }

  private Path copyExample(String name) {
    Command.of("cp", "-R", "examples/" + name, directory).run().assertSuccess();
    return directory.resolve(name);
  }

  private static Command createMavenCommand(Object... arguments) {
    return Command.of("mvn", "-B", "-Dmaven.repo.local=" + repository)
        .addArguments(arguments)
        .withTimeout(BUILD_TIMEOUT);
  }
}
