package dev.tutti.internal.route;

import dev.tutti.dsl.Picks;

/**
 * The part of a route that involves one peer.
 *
 * @param elements the input indices of the elements sent to it, in order
 * @param pairs the output indices of its replies to them
 * @param received the output indices of the elements received from it
 */
public record PeerRoute(int peer, Picks elements, Picks pairs, Picks received) {}
