/** Splits a shard's excess load into causes. */
@NullMarked
package dev.skewscope.analyzer.attribution;

import org.jspecify.annotations.NullMarked;
