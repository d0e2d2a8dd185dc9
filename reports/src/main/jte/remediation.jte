@import dev.skewscope.reports.html.view.*
@import dev.skewscope.model.text.UnitFormat
@param RemediationView remediation
<p class="advice">${DisplayFormat.formatText(remediation.text())}</p>
@for(String command : remediation.commands())
  <div class="command">
    <pre><code>${command}</code></pre>
    <button class="requires-js" type="button" aria-live="polite">Copy</button>
  </div>
  @if(remediation.planCommands().contains(command))
    <p class="caption">Run it in the directory of the snapshot, which an audit saves beside this page.</p>
  @endif
@endfor
@if(remediation.omittedCount() > 0)
  <p class="caption">The JSON report has ${UnitFormat.formatCount(remediation.omittedCount(), "more command")}, omitted here to limit the page's size.</p>
@endif
