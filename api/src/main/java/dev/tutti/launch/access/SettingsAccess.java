package dev.tutti.launch.access;

import dev.tutti.access.HiddenMembers;
import dev.tutti.launch.Settings;
import dev.tutti.select.SelectionTable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** The package-private members of {@code dev.tutti.launch} that Tutti's other packages use. */
public final class SettingsAccess {
  private static final HiddenMembers MEMBERS = new HiddenMembers(MethodHandles.lookup());
  private static final MethodHandle GET_TABLE = MEMBERS.findMethod(Settings.class, "table");

  private SettingsAccess() {}

  public static SelectionTable getTable(Settings settings) {
    try {
      return (SelectionTable) GET_TABLE.invokeExact(settings);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }
}
