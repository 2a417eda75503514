/** Reaches the package-private members of exported types from Tutti's other packages. */
@NullMarked
package dev.tutti.access;

import org.jspecify.annotations.NullMarked;
