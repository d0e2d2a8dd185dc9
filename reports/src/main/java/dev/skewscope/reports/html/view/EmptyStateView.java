package dev.skewscope.reports.html.view;

/** Replaces a panel that has no data, and gives the reason. */
public record EmptyStateView(String title, String text) implements Panel {}
