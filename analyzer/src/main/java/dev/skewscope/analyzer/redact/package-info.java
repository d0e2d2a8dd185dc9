/** Replaces names in a snapshot with keyed hashes. */
@NullMarked
package dev.skewscope.analyzer.redact;

import org.jspecify.annotations.NullMarked;
