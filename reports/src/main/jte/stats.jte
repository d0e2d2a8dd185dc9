@import dev.skewscope.reports.html.view.*
@param StatListView stats
<dl class="stat-list">
  @for(StatListView.Stat stat : stats.stats())
    <div>
      <dt>${stat.label()}</dt>
      <dd class="value badge ${stat.style().getLabel()}">${DisplayFormat.formatName(stat.value())}</dd>
      @for(String line : stat.detail().lines().toList())
        <dd>${DisplayFormat.formatText(line)}</dd>
      @endfor
    </div>
  @endfor
</dl>
