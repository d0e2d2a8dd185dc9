/** The filters and output formats of the keys command. */
@NullMarked
package dev.skewscope.cli.keys;

import org.jspecify.annotations.NullMarked;
