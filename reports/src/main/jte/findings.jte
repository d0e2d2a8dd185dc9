@import dev.skewscope.reports.html.view.*
@param FindingListView findings
<div class="panel wide findings">
  @for(FindingListView.Card card : findings.cards())
    <details id="${card.id()}" class="finding ${card.severity().getLabel()}" open="${card.expanded()}">
      <summary>
        <span class="badge ${card.severity().getLabel()}">${card.severity().getLabel()}</span>
        <span class="sentence">${DisplayFormat.formatText(card.summary())}</span>
        <span class="labels">
          <code>${card.rule()}</code>
          @for(String status : card.status())
            <span class="status">${status}</span>
          @endfor
        </span>
      </summary>
      <div class="body">
        <div>
          <h3>${card.subjectKind()}</h3>
          <p class="subject"><code>${card.subject()}</code> <span>${DisplayFormat.formatText(card.location())}</span></p>
          @if(!card.links().isEmpty())
            <p class="links">@for(Badge link : card.links())@template.badge(badge = link)@endfor</p>
          @endif
          @if(card.causes() != null)
            @template.causes(causes = card.causes())
          @endif
          @if(!card.evidence().isEmpty())
            <h3>Evidence</h3>
            @template.sentences(sentences = card.evidence(), style = "evidence")
          @endif
        </div>
        <div>
          <h3>Remedy</h3>
          @template.remediation(remediation = card.remediation())
        </div>
      </div>
    </details>
  @endfor
</div>
