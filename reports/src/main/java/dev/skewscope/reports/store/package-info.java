/** Reads and writes stored files: snapshots, baselines and histories. */
@NullMarked
package dev.skewscope.reports.store;

import org.jspecify.annotations.NullMarked;
