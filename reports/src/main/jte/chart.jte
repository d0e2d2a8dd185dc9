@import dev.skewscope.reports.html.view.*
@param Chart chart
<figure class="panel chart ${chart.script()}" data-chart="${chart.script()}" data-values="${chart.json()}">
  <figcaption>
    <h3>${chart.title()}</h3>
    <p class="caption">${DisplayFormat.formatText(chart.caption())}</p>
  </figcaption>
  <div class="controls"></div>
  <div class="plot"><p class="caption">This chart needs JavaScript. The findings and tables do not.</p></div>
</figure>
