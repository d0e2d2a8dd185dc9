package dev.skewscope.reports.html.view;

import java.util.List;

/** A heading with its entry in the navigation. A section without panels is omitted. */
public record Section(String id, String title, List<Panel> panels) {}
