/** Turns findings into a verdict, under a policy, its suppressions and a baseline. */
@NullMarked
package dev.skewscope.analyzer.gate;

import org.jspecify.annotations.NullMarked;
