@import dev.skewscope.reports.html.view.*
@param FilterView filters
<search class="filters requires-js">
  <select aria-label="Show the keys and traffic of" hidden="${filters.nodes().isEmpty()}">
    <option value="">All nodes</option>
    @for(String node : filters.nodes())
      <option value="${node}">${DisplayFormat.formatName(node)}</option>
    @endfor
  </select>
  <input type="search" placeholder="Prefix or glob, such as cache:*" aria-label="Filter keys, patterns and hash tags">
  <button class="clear" type="button">Clear</button>
  <button class="copy-link" type="button" aria-live="polite">Copy link</button>
</search>
