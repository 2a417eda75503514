/** Runs a Tutti job on the partitions of a Spark RDD or Dataset: see {@link TuttiSpark}. */
@NullMarked
package dev.tutti.spark;

import org.jspecify.annotations.NullMarked;
