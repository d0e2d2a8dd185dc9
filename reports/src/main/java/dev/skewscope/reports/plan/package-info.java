/** Writes the shell script that applies a plan. */
@NullMarked
package dev.skewscope.reports.plan;

import org.jspecify.annotations.NullMarked;
