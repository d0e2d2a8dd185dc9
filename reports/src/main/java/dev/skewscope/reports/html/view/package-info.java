/** The view models that the templates render. */
@NullMarked
package dev.skewscope.reports.html.view;

import org.jspecify.annotations.NullMarked;
