/** Route schedules that are compiled once and instantiated for any message sizes. */
@NullMarked
package dev.tutti.dsl.template;

import org.jspecify.annotations.NullMarked;
