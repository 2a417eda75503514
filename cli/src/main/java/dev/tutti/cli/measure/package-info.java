/**
 * Measures collectives by the method of docs/performance.md. A command starts a {@link
 * dev.tutti.cli.measure.BenchmarkJob}, whose ranks measure the cases that it sends them.
 */
@NullMarked
package dev.tutti.cli.measure;

import org.jspecify.annotations.NullMarked;
