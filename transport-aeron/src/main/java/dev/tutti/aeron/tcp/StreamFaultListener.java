package dev.tutti.aeron.tcp;

/** Told of a stream that may have lost bytes, and so carries no more. */
interface StreamFaultListener {
  void onBroken(int peer, String cause);
}
