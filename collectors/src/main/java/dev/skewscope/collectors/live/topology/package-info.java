/** Discovers the nodes of a deployment from its targets. */
@NullMarked
package dev.skewscope.collectors.live.topology;

import org.jspecify.annotations.NullMarked;
