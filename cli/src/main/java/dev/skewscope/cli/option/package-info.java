/** Groups of options that several subcommands share. */
@NullMarked
package dev.skewscope.cli.option;

import org.jspecify.annotations.NullMarked;
