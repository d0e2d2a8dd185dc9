/** Detects incidents in the polls of {@code watch}, with the rules and the policy of an audit. */
@NullMarked
package dev.skewscope.analyzer.watch;

import org.jspecify.annotations.NullMarked;
