/**
 * Tutti's side of the comparison of halos, routes and messages, and the meshes that both sides use.
 */
@NullMarked
package dev.tutti.bench.mesh;

import org.jspecify.annotations.NullMarked;
