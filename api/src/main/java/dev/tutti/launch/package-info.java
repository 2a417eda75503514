/** The settings of a job. The subpackages, which start a rank under each launcher, are internal. */
@NullMarked
package dev.tutti.launch;

import org.jspecify.annotations.NullMarked;
