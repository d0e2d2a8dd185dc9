package dev.skewscope.reports.html.view;

/** One panel of a section. */
public sealed interface Panel
    permits RemediationView,
        BarChartView,
        Chart,
        StatListView,
        FindingListView,
        EmptyStateView,
        TableView {}
