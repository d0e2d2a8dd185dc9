@import dev.skewscope.reports.html.view.*
@param PageHeaderView header
@param String subtitle
<section id="top" class="page-header ${header.style().getLabel()}" aria-labelledby="headline">
  <div class="header-summary">
    <div class="verdict ${header.verdict().style().getLabel()}">
      <svg viewBox="0 0 100 100" aria-hidden="true">
        <circle class="verdict-background" cx="50" cy="50" r="41"></circle>
        @for(int arc = 0; arc < header.ruleArcs().size(); arc++)
          <circle class="arc ${header.ruleArcs().get(arc).style().getLabel()}" cx="50" cy="50" r="46" pathLength="${header.ruleArcs().size()}" stroke-dasharray="0.84 ${header.ruleArcs().size()}" stroke-dashoffset="${-arc}"><title>${header.ruleArcs().get(arc).text()}</title></circle>
        @endfor
      </svg>
      <strong class="${header.verdict().text().length() > 4 ? "long" : null}">${header.verdict().text()}</strong>
    </div>
    <p class="subtitle">${subtitle}</p>
    <h1 id="headline">${DisplayFormat.formatText(header.headline())}</h1>
    <p class="badges">
      @for(Badge badge : header.badges())
        @template.badge(badge = badge)
      @endfor
    </p>
  </div>
  @template.sentences(sentences = header.alerts(), style = "alerts")
  @if(header.diagnosis() != null)
    !{PageHeaderView.Diagnosis diagnosis = header.diagnosis();}
    <div class="diagnosis">
      <div>
        <h2>Where</h2>
        @template.stats(stats = diagnosis.location())
      </div>
      <div>
        <h2>Why</h2>
        @if(diagnosis.causes() != null)
          @template.causes(causes = diagnosis.causes())
        @else
          @template.sentences(sentences = diagnosis.evidence(), style = "evidence")
        @endif
        <a class="more" href="${diagnosis.href()}">All the evidence</a>
      </div>
      <div>
        <h2>What to do</h2>
        @template.remediation(remediation = diagnosis.remediation())
      </div>
      @for(Badge other : diagnosis.otherFindings())
        <p class="other-finding badge ${other.style().getLabel()}"><b>Also:</b> <a href="${other.href()}">${DisplayFormat.formatText(other.text())}</a></p>
      @endfor
    </div>
  @endif
  <div class="coverage">
    @template.stats(stats = header.stats())
    @template.sentences(sentences = header.notices(), style = "notices")
  </div>
</section>
