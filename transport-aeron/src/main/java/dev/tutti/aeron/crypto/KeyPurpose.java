package dev.tutti.aeron.crypto;

/** Separates the keys that two ranks use for different traffic. */
public enum KeyPurpose {
  CONTROL_HANDSHAKE,
  CONTROL,
  /** The agreement among the processes of an elastic job. */
  MEMBERSHIP,
  /** Aeron's data, set-up and heartbeat frames. */
  DATAGRAM,
  /** Aeron's status messages and NAKs, if they are sealed apart from the data. */
  DATAGRAM_FEEDBACK,
  STREAM
}
