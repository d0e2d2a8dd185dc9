/** Rules on cluster state, replicas and configuration. */
@NullMarked
package dev.skewscope.analyzer.rules.cluster;

import org.jspecify.annotations.NullMarked;
