/** Polls INFO, CLIENT LIST, SLOWLOG and slot statistics. */
@NullMarked
package dev.skewscope.collectors.live.poll;

import org.jspecify.annotations.NullMarked;
