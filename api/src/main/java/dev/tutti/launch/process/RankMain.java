package dev.tutti.launch.process;

import dev.tutti.launch.check.JvmFlags;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The main class of a rank under {@code tutti run} and {@code tutti exec}. */
public final class RankMain {
  /** The flag that this class needs in addition to {@link JvmFlags#ACCESS}. */
  public static final String FLAG = "--add-exports=java.base/jdk.internal.module=ALL-UNNAMED";

  private RankMain() {}

  /** Takes the program's main class, and then its arguments. */
  public static void main(String[] args) {
    RankAssignment assignment = RankAssignment.findCurrent().orElse(null);
    if (assignment != null) {
      LauncherMonitor.start(assignment);
      if (assignment.isSharedJvm()) {
        RankOutput.install();
      }
    }
    try {
      loadVectorModule();
      callMain(Class.forName(args[0]), Arrays.copyOfRange(args, 1, args.length));
    } catch (Throwable thrown) {
      boolean wrapped = thrown instanceof InvocationTargetException;
      RankFailureReport.reportAndExit(
          wrapped && thrown.getCause() != null ? thrown.getCause() : thrown);
    }
  }

  /**
   * {@link JvmFlags#VECTORS} would do the same, but makes every rank print a warning, and turns off
   * much of the JVM's start-up cache.
   */
  private static void loadVectorModule() throws ReflectiveOperationException {
    Class.forName("jdk.internal.module.Modules")
        .getMethod("loadModule", String.class)
        .invoke(null, "jdk.incubator.vector");
  }

  /** Finds and invokes {@code main} by the rules of the {@code java} command. */
  private static void callMain(Class<?> program, String[] args)
      throws ReflectiveOperationException {
    Method main = findMain(program, List.of(String[].class));
    main = main != null ? main : findMain(program, List.of());
    if (main == null) {
      throw new NoSuchMethodException(program.getName() + " has no main method");
    }
    Object receiver = null;
    if (!Modifier.isStatic(main.getModifiers())) {
      var constructor = program.getDeclaredConstructor();
      constructor.setAccessible(true);
      receiver = constructor.newInstance();
    }
    main.setAccessible(true);
    main.invoke(receiver, main.getParameterCount() == 0 ? new Object[0] : new Object[] {args});
  }

  private static @Nullable Method findMain(Class<?> program, List<Class<?>> parameters) {
    for (Class<?> type = program; type != null; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (method.getName().equals("main")
            && !Modifier.isPrivate(method.getModifiers())
            && List.of(method.getParameterTypes()).equals(parameters)) {
          return method;
        }
      }
    }
    return null;
  }
}
