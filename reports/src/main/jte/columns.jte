@import dev.skewscope.reports.html.view.*
@param BarChartView.ColumnChart columns
<svg class="column-chart" aria-hidden="true">
  !{double step = 1.0 / columns.columns().size();}
  @for(int index = 0; index < columns.columns().size(); index++)
    !{BarChartView.Column column = columns.columns().get(index);}
    <rect class="${column.style().getLabel()}" x="${DisplayFormat.formatCssLength(index * step)}" y="${DisplayFormat.formatCssLength(1 - column.height())}" width="${DisplayFormat.formatCssLength(step * 0.7)}" height="${DisplayFormat.formatCssLength(column.height())}"></rect>
  @endfor
  <line class="even-share" x2="100%" y1="${DisplayFormat.formatCssLength(1 - columns.evenShare())}" y2="${DisplayFormat.formatCssLength(1 - columns.evenShare())}"></line>
</svg>
<p class="caption">${columns.caption()}</p>
