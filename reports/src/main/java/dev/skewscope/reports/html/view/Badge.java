package dev.skewscope.reports.html.view;

import org.jspecify.annotations.Nullable;

/** A short label with a status style and an optional link. */
public record Badge(String text, StatusStyle style, @Nullable String href) {
  public Badge(String text, StatusStyle style) {
    this(text, style, null);
  }
}
