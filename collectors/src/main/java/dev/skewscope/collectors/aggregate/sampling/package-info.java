/** Sizes the stratified sample of a quick scan. */
@NullMarked
package dev.skewscope.collectors.aggregate.sampling;

import org.jspecify.annotations.NullMarked;
