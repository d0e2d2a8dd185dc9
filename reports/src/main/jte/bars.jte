@import dev.skewscope.reports.html.view.*
@param BarChartView bars
<figure class="panel bars">
  <figcaption>
    <h3>${bars.title()}</h3>
    <p class="caption">${DisplayFormat.formatText(bars.caption())}</p>
  </figcaption>
  @if(!bars.legend().isEmpty())
    <ul class="legend">
      <li class="reference">${bars.legend().getFirst()}</li>
      <li class="series-0">${bars.legend().get(1)}</li>
    </ul>
  @endif
  @if(bars.columnChart() != null)
    @template.columns(columns = bars.columnChart())
  @endif
  <ul class="rows">
    @for(BarChartView.Row row : bars.rows())
      <li class="${row.label().style().getLabel()}">
        @template.badge(badge = row.label())
        <svg aria-hidden="true">
          @if(row.reference() != null)
            <rect class="reference" width="${DisplayFormat.formatCssLength(row.reference())}" height="34%"></rect>
            <rect class="bar paired" y="42%" width="${DisplayFormat.formatCssLength(row.length())}" height="58%"></rect>
          @elseif(row.excess() != null)
            <rect class="bar" width="${DisplayFormat.formatCssLength(row.excess().from())}" height="100%"></rect>
            @template.slices(causes = row.excess().causes(), from = row.excess().from(), width = row.length() - row.excess().from())
          @elseif(row.evenShare() != null && row.length() > row.evenShare())
            <rect class="bar" width="${DisplayFormat.formatCssLength(row.evenShare())}" height="100%"></rect>
            <rect class="bar excess" x="${DisplayFormat.formatCssLength(row.evenShare())}" width="${DisplayFormat.formatCssLength(row.length() - row.evenShare())}" height="100%"></rect>
          @else
            <rect class="bar" width="${DisplayFormat.formatCssLength(row.length())}" height="100%"></rect>
          @endif
          @if(row.interval() != null)
            <rect class="interval" x="${DisplayFormat.formatCssLength(row.interval().low())}" y="35%" width="${DisplayFormat.formatCssLength(row.interval().high() - row.interval().low())}" height="30%"></rect>
          @endif
          @if(row.evenShare() != null)
            <line class="even-share" x1="${DisplayFormat.formatCssLength(row.evenShare())}" x2="${DisplayFormat.formatCssLength(row.evenShare())}" y1="-25%" y2="125%"></line>
          @endif
        </svg>
        <b>${row.value()}</b>
        <span class="annotation">${row.remark()}</span>
      </li>
    @endfor
  </ul>
  @for(CauseBarView causes : bars.causes())
    @template.causes(causes = causes, drawn = false)
  @endfor
</figure>
