/** Rules that enforce a policy's budgets. */
@NullMarked
package dev.skewscope.analyzer.rules.budget;

import org.jspecify.annotations.NullMarked;
