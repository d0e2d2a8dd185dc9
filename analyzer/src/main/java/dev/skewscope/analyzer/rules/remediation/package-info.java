/** Builds the advice and commands of a finding. */
@NullMarked
package dev.skewscope.analyzer.rules.remediation;

import org.jspecify.annotations.NullMarked;
