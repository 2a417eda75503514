package dev.tutti.cli.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.util.List;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(60)
class JitOptionsTest {
  static List<String> listMethodPatterns() {
    return JitOptions.getDefaultFlags().stream()
        .filter(flag -> flag.contains("::"))
        .map(flag -> flag.split(",", -1)[1])
        .toList();
  }

  /** The JVM ignores a pattern that matches nothing, so a renamed method would go unnoticed. */
  @ParameterizedTest
  @MethodSource("listMethodPatterns")
  void patternNamesExistingCode(String pattern) throws ClassNotFoundException {
    String[] names = pattern.split("::", -1);
    if (names[0].endsWith(".*")) {
      String directory = names[0].replace(".*", "").replace('.', '/');
      assertThat(ClassLoader.getSystemResource(directory)).isNotNull();
      return;
    }
    Class<?> type = Class.forName(names[0], false, ClassLoader.getSystemClassLoader());
    assertThat(type.getDeclaredMethods())
        .extracting(Method::getName)
        .anyMatch(name -> name.matches(names[1].replace("*", ".*")));
  }
}
