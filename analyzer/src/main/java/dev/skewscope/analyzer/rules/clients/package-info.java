/** Rules on client connections and their buffers. */
@NullMarked
package dev.skewscope.analyzer.rules.clients;

import org.jspecify.annotations.NullMarked;
