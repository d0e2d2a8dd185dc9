@import dev.skewscope.reports.html.view.*
@param java.util.List<String> sentences
@param String style
@if(!sentences.isEmpty())
  <ul class="${style}">
    @for(String sentence : sentences)
      <li>${DisplayFormat.formatText(sentence)}</li>
    @endfor
  </ul>
@endif
