package dev.tutti.aeron;

import java.util.Arrays;

/** The first byte of each control message after start-up, which selects its handler. */
enum ControlMessageType {
  ENGINE('E'),
  PATH_QUERY('Q'),
  PATH_REPLY('R'),
  STREAM_QUERY('S'),
  STREAM_REPLY('T');

  private final byte prefix;

  ControlMessageType(char prefix) {
    this.prefix = (byte) prefix;
  }

  byte[] encode(byte[] payload) {
    byte[] message = new byte[1 + payload.length];
    message[0] = prefix;
    System.arraycopy(payload, 0, message, 1, payload.length);
    return message;
  }

  boolean matches(byte[] message) {
    return message.length > 0 && message[0] == prefix;
  }

  static byte[] getPayload(byte[] message) {
    return Arrays.copyOfRange(message, Math.min(1, message.length), message.length);
  }
}
