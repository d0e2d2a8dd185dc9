/** Rules that compare a shard's load with its peers'. */
@NullMarked
package dev.skewscope.analyzer.rules.skew;

import org.jspecify.annotations.NullMarked;
