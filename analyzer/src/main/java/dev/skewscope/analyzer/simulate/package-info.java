/** Predicts the key distribution under another sharding scheme or node count. */
@NullMarked
package dev.skewscope.analyzer.simulate;

import org.jspecify.annotations.NullMarked;
