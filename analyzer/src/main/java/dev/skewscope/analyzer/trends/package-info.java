/** Compares runs, and projects growth. */
@NullMarked
package dev.skewscope.analyzer.trends;

import org.jspecify.annotations.NullMarked;
