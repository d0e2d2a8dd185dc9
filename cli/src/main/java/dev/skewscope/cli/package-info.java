/** The entry point. */
@NullMarked
package dev.skewscope.cli;

import org.jspecify.annotations.NullMarked;
