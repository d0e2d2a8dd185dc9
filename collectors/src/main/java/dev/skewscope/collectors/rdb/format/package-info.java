/** A streaming parser of the RDB format. It skips values, and estimates no sizes. */
@NullMarked
package dev.skewscope.collectors.rdb.format;

import org.jspecify.annotations.NullMarked;
