/** Plans the slot moves that balance a cluster. */
@NullMarked
package dev.skewscope.analyzer.rebalance;

import org.jspecify.annotations.NullMarked;
