/** Escaping of key names, shell quoting and unit formatting. */
@NullMarked
package dev.skewscope.model.text;

import org.jspecify.annotations.NullMarked;
