/** Runs the membership protocol of an elastic job over encrypted TCP connections. */
@NullMarked
package dev.tutti.internal.membership.tcp;

import org.jspecify.annotations.NullMarked;
