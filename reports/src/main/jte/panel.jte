@import dev.skewscope.reports.html.view.*
@param Panel panel
@if(panel instanceof BarChartView bars)
  @template.bars(bars = bars)
@elseif(panel instanceof Chart chart)
  @template.chart(chart = chart)
@elseif(panel instanceof TableView table)
  @template.table(table = table)
@elseif(panel instanceof FindingListView findings)
  @template.findings(findings = findings)
@elseif(panel instanceof StatListView stats)
  <div class="panel wide">@template.stats(stats = stats)</div>
@elseif(panel instanceof RemediationView remediation)
  <div class="panel">@template.remediation(remediation = remediation)</div>
@elseif(panel instanceof EmptyStateView emptyState)
  <div class="panel wide empty-state">
    <h3>${emptyState.title()}</h3>
    <p>${DisplayFormat.formatText(emptyState.text())}</p>
  </div>
@endif
