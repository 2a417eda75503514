/** Formats comparison results as Markdown tables and an SVG chart. */
@NullMarked
package dev.tutti.bench.report;

import org.jspecify.annotations.NullMarked;
