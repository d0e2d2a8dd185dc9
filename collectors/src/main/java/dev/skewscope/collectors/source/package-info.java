/** What every source of a snapshot shares: its interface, cancellation and progress. */
@NullMarked
package dev.skewscope.collectors.source;

import org.jspecify.annotations.NullMarked;
