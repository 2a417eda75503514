package dev.tutti.dsl;

/**
 * An integer parameter of an algorithm, which a SPEC can set.
 *
 * @param value the current value; in the catalogue, the default
 * @param meaning the description that {@code tutti algorithms} prints
 */
public record Parameter(String name, int value, int minimum, String meaning) {
  public Parameter {
    if (value < minimum) {
      throw new IllegalArgumentException(
          "%s must be at least %d, but is %d".formatted(name, minimum, value));
    }
  }

  public Parameter withValue(int newValue) {
    return new Parameter(name, newValue, minimum, meaning);
  }
}
