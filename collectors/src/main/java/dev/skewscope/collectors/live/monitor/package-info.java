/** Samples MONITOR in short, guarded windows. */
@NullMarked
package dev.skewscope.collectors.live.monitor;

import org.jspecify.annotations.NullMarked;
