@import dev.skewscope.reports.html.view.*
@import dev.skewscope.reports.html.Assets
@param PageView page
@param Assets assets
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${assets.policy()}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<link rel="icon" href="data:,">
<title>${page.header().verdict().text()} · skewscope ${page.kind()} · ${page.timestamp()}</title>
<style>$unsafe{assets.styles()}</style>
</head>
<body>
<a class="skip-link" href="#top">Skip to the result</a>
<header class="navbar">
  <a class="brand" href="#top">
    <svg viewBox="0 0 20 20" aria-hidden="true"><path d="M1 11h5v8H1zM14 12h5v7h-5z"></path><path class="tall" d="M7.5 1h5v18h-5z"></path></svg>
    skewscope
  </a>
  <nav aria-label="Sections">
    @for(Section section : page.sections())
      <a href="#${section.id()}">${section.title()}</a>
    @endfor
  </nav>
  <button class="theme requires-js" type="button" aria-label="Dark theme">
    <svg viewBox="0 0 20 20" aria-hidden="true"><path fill-rule="evenodd" d="M10 2a8 8 0 1 0 0 16a8 8 0 0 0 0-16zM10 3.5a6.5 6.5 0 0 1 0 13z"></path></svg>
  </button>
</header>
@if(page.filters() != null)
  @template.filters(filters = page.filters())
@endif
<main>
  @template.header(header = page.header(), subtitle = page.kind() + " · " + page.timestamp())
  @for(Section section : page.sections())
    <section id="${section.id()}" aria-labelledby="${section.id()}-title">
      <h2 id="${section.id()}-title">${section.title()}</h2>
      <div class="panels">
        @for(Panel panel : section.panels())
          @template.panel(panel = panel)
        @endfor
      </div>
    </section>
  @endfor
</main>
<footer>
  <p>Written by skewscope. This file loads nothing from the network. Key names in it can be personal data.</p>
  <details>
    <summary>Charts are drawn with D3, under the ISC license</summary>
    <pre>${assets.libraryLicense()}</pre>
  </details>
</footer>
<div class="tooltip" role="status" hidden></div>
<script>$unsafe{assets.library()}</script>
<script type="module">$unsafe{assets.scripts()}</script>
</body>
</html>
