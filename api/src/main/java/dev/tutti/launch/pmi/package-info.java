/** Clients of the PMI-1 and PMIx interfaces of MPI launchers. */
@NullMarked
package dev.tutti.launch.pmi;

import org.jspecify.annotations.NullMarked;
