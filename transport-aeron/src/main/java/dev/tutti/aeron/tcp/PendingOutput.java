package dev.tutti.aeron.tcp;

/**
 * A stream that is connecting, or has bytes that the peer's host has not acknowledged.
 *
 * @param progress a value that changes whenever the stream advances
 * @param openError why the last attempt to connect failed, or empty
 */
public record PendingOutput(int peer, boolean connected, long progress, String openError) {}
