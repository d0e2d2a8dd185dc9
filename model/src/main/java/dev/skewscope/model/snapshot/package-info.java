/**
 * The stored snapshot format: what was observed, and no evaluation of it. A component's name is its
 * name in the file, and a new component must be nullable.
 */
@NullMarked
package dev.skewscope.model.snapshot;

import org.jspecify.annotations.NullMarked;
