/** Checks a rank's JVM flags, file descriptors and directories before it joins a job. */
@NullMarked
package dev.tutti.launch.check;

import org.jspecify.annotations.NullMarked;
