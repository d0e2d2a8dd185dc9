/** Scans a server's keys at a throttled rate. */
@NullMarked
package dev.skewscope.collectors.live.scan;

import org.jspecify.annotations.NullMarked;
