/** Writers of the output formats: HTML, SVG, DOT, GOAL, JSON and terminal text. */
@NullMarked
package dev.tutti.show.render;

import org.jspecify.annotations.NullMarked;
