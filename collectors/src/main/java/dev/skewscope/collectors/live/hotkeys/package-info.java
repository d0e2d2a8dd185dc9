/** Reads the load by key that a server tracks itself: HOTKEYS and COMMANDLOG. */
@NullMarked
package dev.skewscope.collectors.live.hotkeys;

import org.jspecify.annotations.NullMarked;
