package dev.tutti.launch.detect;

import dev.tutti.launch.check.LaunchException;
import java.util.Map;

/** Typed access to the environment variables that a launcher sets. A blank one counts as unset. */
record LauncherEnvironment(Map<String, String> variables) {
  boolean isSet(String name) {
    return !getOrEmpty(name).isEmpty();
  }

  boolean hasValue(String name, int expected) {
    return isSet(name) && getLong(name) == expected;
  }

  String getOrEmpty(String name) {
    return variables.getOrDefault(name, "").strip();
  }

  String getString(String name) {
    if (!isSet(name)) {
      throw new LaunchException(
          "A launcher's other environment variables are set, but not %s. Set it for every rank."
              .formatted(name));
    }
    return getOrEmpty(name);
  }

  long getLong(String name) {
    try {
      return Long.parseLong(getString(name));
    } catch (NumberFormatException _) {
      throw new LaunchException(name + " must be a whole number, not " + getString(name));
    }
  }

  int getInt(String name) {
    long value = getLong(name);
    if (value != (int) value) {
      throw new LaunchException(name + " is out of the range of an int: " + value);
    }
    return (int) value;
  }

  int getPort(String name) {
    int port = getInt(name);
    if (port < 1 || port > 65_534) {
      throw new LaunchException(name + " must be a port from 1 to 65534, not " + port);
    }
    return port;
  }
}
