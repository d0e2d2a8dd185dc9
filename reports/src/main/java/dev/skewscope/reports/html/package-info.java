/** Builds the self-contained HTML pages. */
@NullMarked
package dev.skewscope.reports.html;

import org.jspecify.annotations.NullMarked;
