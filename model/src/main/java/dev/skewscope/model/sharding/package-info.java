/** Maps keys to nodes: cluster slots, hash rings, modulo tables and their hash functions. */
@NullMarked
package dev.skewscope.model.sharding;

import org.jspecify.annotations.NullMarked;
