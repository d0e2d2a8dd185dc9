/** Bounded-memory counters, sketches and hash tables. */
@NullMarked
package dev.skewscope.model.stats;

import org.jspecify.annotations.NullMarked;
