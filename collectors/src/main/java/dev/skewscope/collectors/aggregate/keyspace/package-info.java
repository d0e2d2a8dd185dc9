/** Aggregates a stream of keys into keyspace statistics, in bounded memory. */
@NullMarked
package dev.skewscope.collectors.aggregate.keyspace;

import org.jspecify.annotations.NullMarked;
