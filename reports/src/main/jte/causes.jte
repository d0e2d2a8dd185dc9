@import dev.skewscope.model.text.UnitFormat
@import dev.skewscope.reports.html.view.*
@param CauseBarView causes
@param boolean drawn = true
<div class="causes">
  <p class="caption">${DisplayFormat.formatText(causes.title())}</p>
  @if(drawn)
    <svg aria-hidden="true">@template.slices(causes = causes, from = 0, width = 1)</svg>
  @endif
  <ul>
    @for(CauseBarView.Slice slice : causes.slices())
      <li class="${slice.cssClass()}">
        <b>${UnitFormat.formatNonzeroPercent(slice.share())}</b>
        <a href="${slice.href()}">${slice.kindLabel()}@if(slice.subject() != null) <code>${DisplayFormat.formatLabel(slice.subject())}</code>@endif</a>
        <span>${slice.amount()}</span>
      </li>
    @endfor
  </ul>
</div>
