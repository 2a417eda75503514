package dev.tutti.internal.job;

import dev.tutti.shaded.agrona.UnsafeApi;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;

/**
 * The JVM's shutdown hooks. No API lists them, and the JDK drops its own reference when they start,
 * so an instance must be created before that, and after the first hook has been added.
 */
final class ShutdownHooks {
  private final Map<?, ?> registeredHooks = findRegisteredHooks();

  /** Call it from a hook, since the set no longer changes then. */
  List<Thread> listOtherHooks() {
    return registeredHooks.keySet().stream()
        .map(Thread.class::cast)
        .filter(hook -> !hook.equals(Thread.currentThread()))
        .toList();
  }

  private static Map<?, ?> findRegisteredHooks() {
    try {
      Field field = Class.forName("java.lang.ApplicationShutdownHooks").getDeclaredField("hooks");
      Object hooks =
          UnsafeApi.getReference(
              UnsafeApi.staticFieldBase(field), UnsafeApi.staticFieldOffset(field));
      return hooks instanceof Map<?, ?> map ? map : Map.of();
    } catch (ReflectiveOperationException _) {
      return Map.of(); // Another JDK: the job then fails without waiting for the hooks.
    }
  }
}
