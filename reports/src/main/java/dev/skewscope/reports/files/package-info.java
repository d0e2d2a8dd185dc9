/** Atomic file writes, and I/O errors as messages for the user. */
@NullMarked
package dev.skewscope.reports.files;

import org.jspecify.annotations.NullMarked;
