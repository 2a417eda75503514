package dev.tutti.show.access;

import dev.tutti.access.HiddenMembers;
import dev.tutti.show.Picture;
import dev.tutti.show.model.Drawing;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.List;

/** The package-private members of {@code dev.tutti.show} that Tutti's other packages use. */
public final class PictureAccess {
  private static final HiddenMembers MEMBERS = new HiddenMembers(MethodHandles.lookup());
  private static final MethodHandle CREATE_PICTURE =
      MEMBERS.findConstructor(Picture.class, List.class);
  private static final MethodHandle GET_DRAWINGS = MEMBERS.findMethod(Picture.class, "drawings");

  private PictureAccess() {}

  public static Picture createPicture(List<Drawing> drawings) {
    try {
      return (Picture) CREATE_PICTURE.invokeExact(drawings);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  @SuppressWarnings("unchecked") // The member has this type.
  public static List<Drawing> getDrawings(Picture picture) {
    try {
      return (List<Drawing>) GET_DRAWINGS.invokeExact(picture);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }
}
