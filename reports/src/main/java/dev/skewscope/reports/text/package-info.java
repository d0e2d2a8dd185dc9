/** Terminal output. */
@NullMarked
package dev.skewscope.reports.text;

import org.jspecify.annotations.NullMarked;
