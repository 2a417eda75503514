/** The data model of drawings, and its construction from schedules and step times. */
@NullMarked
package dev.tutti.show.model;

import org.jspecify.annotations.NullMarked;
