/** Lists the rules and evaluates them under a policy. */
@NullMarked
package dev.skewscope.analyzer.rules.engine;

import org.jspecify.annotations.NullMarked;
