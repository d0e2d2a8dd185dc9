/** RDB files as a source of snapshots and keys. */
@NullMarked
package dev.skewscope.collectors.rdb;

import org.jspecify.annotations.NullMarked;
