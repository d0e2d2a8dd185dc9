/** The loop of {@code watch}, its incident reports and its live view. */
@NullMarked
package dev.skewscope.cli.watch;

import org.jspecify.annotations.NullMarked;
