package dev.tutti.aeron.common;

/** The ranks could not be connected. The message gives the cause and the remedy. */
public final class TransportException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public TransportException(String message) {
    super(message);
  }

  public TransportException(String message, Throwable cause) {
    super(message, cause);
  }

  public static TransportException wrap(Throwable cause) {
    return cause instanceof TransportException transportException
        ? transportException
        : new TransportException("The transport failed: " + cause, cause);
  }
}
