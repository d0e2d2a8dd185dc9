/** Outputs for CI and monitoring: JUnit XML, Markdown and Prometheus metrics. */
@NullMarked
package dev.skewscope.reports.ci;

import org.jspecify.annotations.NullMarked;
