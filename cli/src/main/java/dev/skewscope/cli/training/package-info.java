/** The workload from which the JVM builds its class archive or ahead-of-time cache. */
@NullMarked
package dev.skewscope.cli.training;

import org.jspecify.annotations.NullMarked;
