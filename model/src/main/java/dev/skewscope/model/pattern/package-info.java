/** Infers key patterns: lexes key names into shapes, and generalizes shapes into patterns. */
@NullMarked
package dev.skewscope.model.pattern;

import org.jspecify.annotations.NullMarked;
