/** Reads configuration: policies, twemproxy pools and Codis slot maps. */
@NullMarked
package dev.skewscope.reports.config;

import org.jspecify.annotations.NullMarked;
