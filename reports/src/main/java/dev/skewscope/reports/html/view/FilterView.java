package dev.skewscope.reports.html.view;

import java.util.List;

/**
 * The controls that filter the tables of keys and traffic.
 *
 * @param nodes the primaries' addresses; empty if there is only one
 */
public record FilterView(List<String> nodes) {}
