package dev.tutti.show.render;

import dev.tutti.show.model.TextFormat;
import java.util.StringTokenizer;

/** Builds an SVG document from the shapes that a timeline needs. */
final class SvgDocument {
  /** The angle between the shaft and each side of an arrowhead, in radians. */
  private static final double ARROWHEAD_HALF_ANGLE = 0.38;

  private final StringBuilder body = new StringBuilder();

  void addRectangle(
      double x,
      double y,
      double width,
      double height,
      String fill,
      String stroke,
      double strokeWidth) {
    openElement(
        "rect",
        "x y width height fill stroke stroke-width",
        x,
        y,
        width,
        height,
        fill,
        stroke,
        strokeWidth);
    body.append("/>\n");
  }

  void addLine(double x1, double y1, double x2, double y2, String color, double strokeWidth) {
    openElement("line", "x1 y1 x2 y2 stroke stroke-width", x1, y1, x2, y2, color, strokeWidth);
    body.append("/>\n");
  }

  void addArrowhead(double x, double y, double angle, double length, String color) {
    var points = new StringBuilder().append(round(x)).append(',').append(round(y));
    for (double sideAngle :
        new double[] {angle - ARROWHEAD_HALF_ANGLE, angle + ARROWHEAD_HALF_ANGLE}) {
      points.append(' ').append(round(x - length * Math.cos(sideAngle)));
      points.append(',').append(round(y - length * Math.sin(sideAngle)));
    }
    openElement("polygon", "points fill", points, color);
    body.append("/>\n");
  }

  /** Adds one line of text, vertically centered on {@code y}. */
  void addText(double x, double y, String anchor, String color, double size, String text) {
    openElement("text", "x y text-anchor fill font-size", x, y + 0.35 * size, anchor, color, size);
    body.append('>').append(TextFormat.escapeMarkup(text)).append("</text>\n");
  }

  String toXml(int width, double height) {
    return """
    <svg xmlns="http://www.w3.org/2000/svg" width="%1$s" height="%2$s" viewBox="0 0 %1$s %2$s" \
    font-family="Inter, Helvetica, Arial, sans-serif">
    <rect width="%1$s" height="%2$s" fill="white"/>
    %3$s</svg>
    """
        .formatted(width, Math.round(height), body);
  }

  /** Leaves the tag open. {@code names} lists the attribute names, separated by spaces. */
  private void openElement(String tag, String names, Object... values) {
    body.append('<').append(tag);
    var attributeNames = new StringTokenizer(names);
    for (Object value : values) {
      body.append(' ').append(attributeNames.nextToken()).append("=\"");
      body.append(value instanceof Double number ? round(number) : value).append('"');
    }
  }

  private static double round(double value) {
    return Math.rint(value * 100) / 100;
  }
}
