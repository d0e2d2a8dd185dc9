/** Rules on individual keys, key patterns, hash tags and commands. */
@NullMarked
package dev.skewscope.analyzer.rules.keys;

import org.jspecify.annotations.NullMarked;
