/** What rules produce: findings, their causes and their remediation. */
@NullMarked
package dev.skewscope.analyzer.findings;

import org.jspecify.annotations.NullMarked;
