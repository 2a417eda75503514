/**
 * The commands of {@code bench/run}, which compare Tutti with other libraries. See bench/README.md.
 */
@NullMarked
package dev.tutti.bench;

import org.jspecify.annotations.NullMarked;
