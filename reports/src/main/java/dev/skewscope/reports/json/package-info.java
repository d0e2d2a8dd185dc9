/** The JSON mapping, and the JSON reports. */
@NullMarked
package dev.skewscope.reports.json;

import org.jspecify.annotations.NullMarked;
