/** Rules on replicas and their links. */
@NullMarked
package dev.skewscope.analyzer.rules.replication;

import org.jspecify.annotations.NullMarked;
