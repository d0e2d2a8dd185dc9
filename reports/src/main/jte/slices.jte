@import dev.skewscope.reports.html.view.*
@param CauseBarView causes
@param double from
@param double width
@for(CauseBarView.Slice slice : causes.slices())
  <a href="${slice.href()}" tabindex="-1"><rect class="slice ${slice.cssClass()}" x="${DisplayFormat.formatCssLength(from + width * slice.from())}" width="${DisplayFormat.formatCssLength(width * slice.share())}" height="100%"><title>${slice.formatDescription()}</title></rect></a>
@endfor
