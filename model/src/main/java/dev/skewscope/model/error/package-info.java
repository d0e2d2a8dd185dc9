/** The exceptions that end a run with a message for the user. */
@NullMarked
package dev.skewscope.model.error;

import org.jspecify.annotations.NullMarked;
