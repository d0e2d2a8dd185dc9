@import dev.skewscope.reports.html.view.*
@param Badge badge
@if(badge.href() == null)<span class="badge ${badge.style().getLabel()}">${DisplayFormat.formatName(badge.text())}</span>@else<a class="badge ${badge.style().getLabel()}" href="${badge.href()}">${DisplayFormat.formatName(badge.text())}</a>@endif