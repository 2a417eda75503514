package dev.tutti.engine.control;

import dev.tutti.transport.Transport;

/**
 * Encodes control messages for the transport. It drops them once closed, and in a job of one rank.
 */
public final class TransportControlSender implements ControlMessageSender {
  private final Transport transport;
  private boolean open;

  public TransportControlSender(Transport transport) {
    this.transport = transport;
    open = transport.getRankCount() > 1;
  }

  @Override
  public void send(int jobRank, ControlMessage message) {
    if (open) {
      transport.sendControlMessage(jobRank, ControlMessageCodec.encode(message));
    }
  }

  /** See {@link Transport#broadcastAbort}. */
  public void broadcastAbort(ControlMessage.JobAborted message) {
    if (open) {
      transport.broadcastAbort(ControlMessageCodec.encode(message));
    }
  }

  public void close() {
    open = false;
  }
}
