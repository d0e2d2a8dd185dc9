package dev.skewscope.reports.html.view;

/**
 * A chart that a script draws.
 *
 * @param script the function that draws it
 * @param json that function's input
 */
public record Chart(String script, String title, String caption, String json) implements Panel {}
