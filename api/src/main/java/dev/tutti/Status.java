package dev.tutti;

import dev.tutti.data.Datatype;

/** The envelope of a message that was received or probed. */
public record Status(int source, int tag, long bytes) {
  /**
   * Returns the number of elements of {@code type} in the message.
   *
   * @throws IllegalArgumentException if {@link #bytes} is not a multiple of the type's size
   */
  public long count(Datatype type) {
    if (bytes % type.byteSize() != 0) {
      throw new IllegalArgumentException(
          "the message has %d bytes, which is not a whole number of %s elements"
              .formatted(bytes, type));
    }
    return bytes / type.byteSize();
  }
}
