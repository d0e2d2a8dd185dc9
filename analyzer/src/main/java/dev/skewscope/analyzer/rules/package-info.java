/** The rule interface, and the builders that rules use. */
@NullMarked
package dev.skewscope.analyzer.rules;

import org.jspecify.annotations.NullMarked;
