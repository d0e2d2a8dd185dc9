/** The subcommands. */
@NullMarked
package dev.skewscope.cli.command;

import org.jspecify.annotations.NullMarked;
