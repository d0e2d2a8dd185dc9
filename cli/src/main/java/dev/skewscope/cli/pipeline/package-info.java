/** The steps from a source to written reports. It does not depend on Picocli. */
@NullMarked
package dev.skewscope.cli.pipeline;

import org.jspecify.annotations.NullMarked;
