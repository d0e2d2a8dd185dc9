/** Rules on the memory of a single node. */
@NullMarked
package dev.skewscope.analyzer.rules.memory;

import org.jspecify.annotations.NullMarked;
