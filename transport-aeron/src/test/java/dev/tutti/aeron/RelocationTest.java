package dev.tutti.aeron;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.shaded.aeron.Aeron;
import dev.tutti.shaded.aeron.CommonContext;
import dev.tutti.shaded.aeron.driver.Configuration;
import dev.tutti.shaded.agrona.DirectBuffer;
import java.util.ArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RelocationTest {
  @ParameterizedTest
  @ValueSource(
      classes = {
        Configuration.class,
        CommonContext.class,
        Aeron.Configuration.class,
        DirectBuffer.class
      })
  void systemPropertiesDifferFromThoseOfAProgramsOwnAeron(Class<?> type)
      throws IllegalAccessException {
    var names = new ArrayList<String>();
    for (var field : type.getFields()) {
      if (field.getName().endsWith("_PROP_NAME")) {
        names.add((String) field.get(null));
      }
    }
    assertThat(names).isNotEmpty().allMatch(name -> name.startsWith("dev.tutti.shaded."));
  }
}
