/** How the processes of an elastic job find each other, and how they get replacements. */
@NullMarked
package dev.tutti.launch.elastic;

import org.jspecify.annotations.NullMarked;
