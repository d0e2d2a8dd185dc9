/** The process's streams, environment, progress display and exit codes. */
@NullMarked
package dev.skewscope.cli.process;

import org.jspecify.annotations.NullMarked;
