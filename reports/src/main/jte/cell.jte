@import dev.skewscope.reports.html.view.*
@param Cell cell
@param TableView.Column column
<td class="${column.numeric() ? "number" : cell.kind().getLabel()}" data-order="${cell.sortValue()}">@if(cell.href() != null)<a class="badge ${cell.style().getLabel()}" href="${cell.href()}">${cell.text()}</a>@elseif(cell.style() != StatusStyle.PLAIN)<span class="badge ${cell.style().getLabel()}">${cell.text()}</span>@else${cell.text()}@endif@if(!cell.annotation().isEmpty())<small>${DisplayFormat.formatName(cell.annotation())}</small>@endif</td>