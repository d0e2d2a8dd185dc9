/** Aggregates a stream of commands into traffic statistics, in bounded memory. */
@NullMarked
package dev.skewscope.collectors.aggregate.traffic;

import org.jspecify.annotations.NullMarked;
