/** The size model: what MEMORY USAGE would report for a key, by server and version. */
@NullMarked
package dev.skewscope.collectors.rdb.memory;

import org.jspecify.annotations.NullMarked;
