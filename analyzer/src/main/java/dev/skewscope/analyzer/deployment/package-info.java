/** The model of a deployment's shards and their load, built once from a snapshot. */
@NullMarked
package dev.skewscope.analyzer.deployment;

import org.jspecify.annotations.NullMarked;
