package dev.tutti.engine.call;

/**
 * What only two ranks of a call know, so that it cannot be in the {@link CallSignature}. The sender
 * XORs a tag into each message's fingerprint, and the receiver XORs in the one that it expects.
 * Peers are ranks of the communicator.
 */
public interface PeerTags {
  long getSendTag(int peer);

  long getReceiveTag(int peer);
}
