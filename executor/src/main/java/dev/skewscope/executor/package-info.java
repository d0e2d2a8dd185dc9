/** Applies a rebalance plan to a cluster. The only code that writes to a server. */
@NullMarked
package dev.skewscope.executor;

import org.jspecify.annotations.NullMarked;
