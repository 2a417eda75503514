/** The verifier's data model: the schedule graph, specifications and symbolic values. */
@NullMarked
package dev.tutti.verify.model;

import org.jspecify.annotations.NullMarked;
