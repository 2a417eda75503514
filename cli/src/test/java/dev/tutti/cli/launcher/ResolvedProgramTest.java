package dev.tutti.cli.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class ResolvedProgramTest {
  @TempDir Path directory;

  @Test
  void jarWithoutTuttisLibrariesCanUseTheStartupCache() throws IOException {
    String jar = writeJar("program.jar", "Main.class", "");
    assertThat(ResolvedProgram.resolve(jar, "", false).hasTuttiFirstOnClassPath()).isTrue();
  }

  @Test
  void libraryThatAManifestNamesPrecedesTutti() throws IOException {
    writeJar("logging.jar", "org/slf4j/Logger.class", "");
    String jar = writeJar("program.jar", "Main.class", "logging.jar");
    assertThat(ResolvedProgram.resolve(jar, "", false).classPath()).startsWith(jar);
  }

  private String writeJar(String name, String entryName, String classPath) throws IOException {
    var manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, "Main");
    manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, classPath);
    Path file = directory.resolve(name);
    try (var jar = new JarOutputStream(Files.newOutputStream(file), manifest)) {
      jar.putNextEntry(new JarEntry(entryName));
    }
    return file.toString();
  }
}
