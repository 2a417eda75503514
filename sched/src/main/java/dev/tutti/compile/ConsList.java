package dev.tutti.compile;

import org.jspecify.annotations.Nullable;

/** An immutable linked list, so that both halves of a split range can share its tail. */
record ConsList<T>(T head, @Nullable ConsList<T> tail) {}
