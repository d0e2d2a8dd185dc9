/** Parses MONITOR output. It has no access to the network. */
@NullMarked
package dev.skewscope.collectors.monitorlog;

import org.jspecify.annotations.NullMarked;
