/** Collects a snapshot from running servers. */
@NullMarked
package dev.skewscope.collectors.live;

import org.jspecify.annotations.NullMarked;
