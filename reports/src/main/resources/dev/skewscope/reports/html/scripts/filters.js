// The page's view: a node, a name filter and a slot. The URL fragment stores it, as in
// #patterns?node=10.0.0.1:6379&match=cache:*, so that a link reopens the same view.

const view = { node: '', match: '', slot: '' };

/** Fires `change` when the view changes, and `slot` when a link asks to show its slot. */
const viewEvents = new EventTarget();

function updateView(changes, anchorId = parseFragment(location.hash).anchorId) {
  Object.assign(view, changes);
  const query = new URLSearchParams(Object.entries(view).filter(([, value]) => value)).toString();
  history.replaceState(null, '', `#${anchorId}${query && `?${query}`}`);
  document.documentElement.classList.toggle('filtered', Boolean(view.node || view.match));
  viewEvents.dispatchEvent(new Event('change'));
}

function parseFragment(fragment) {
  const [, anchorId, query] = fragment.match(/^#?([^?]*)(?:\?(.*))?$/s);
  return { anchorId, parameters: query === undefined ? null : new URLSearchParams(query) };
}

/** Opens and scrolls to the fragment's element. A fragment without a query keeps the view. */
function openFragment(fragment) {
  const { anchorId, parameters } = parseFragment(fragment);
  const target = document.getElementById(anchorId);
  if (target?.matches('details')) target.open = true;
  if (!parameters) return;
  updateView(Object.fromEntries(Object.keys(view).map((name) => [name, parameters.get(name) ?? ''])), anchorId);
  target?.scrollIntoView();
  if (view.slot) viewEvents.dispatchEvent(new Event('slot'));
}

/** Returns a predicate on names: a glob if `query` has * or ?, and otherwise a substring. */
function createNameMatcher(query) {
  const text = query.trim().toLowerCase();
  if (!/[*?]/.test(text)) return (name) => name.toLowerCase().includes(text);
  return (name) => matchesGlob(text, name.toLowerCase());
}

/** Backtracks only to the last star, where a regular expression could take exponential time. */
function matchesGlob(glob, name) {
  let [globIndex, nameIndex, starIndex, resumeIndex] = [0, 0, -1, 0];
  while (nameIndex < name.length) {
    if (glob[globIndex] === '*') {
      [starIndex, resumeIndex] = [globIndex++, nameIndex];
    } else if (glob[globIndex] === '?' || glob[globIndex] === name[nameIndex]) {
      [globIndex, nameIndex] = [globIndex + 1, nameIndex + 1];
    } else if (starIndex >= 0) {
      [globIndex, nameIndex] = [starIndex + 1, ++resumeIndex];
    } else {
      return false;
    }
  }
  return /^\**$/.test(glob.slice(globIndex));
}

function enableFilters(bar) {
  const nodeSelect = bar.querySelector('select');
  const nameInput = bar.querySelector('input');
  const clearButton = bar.querySelector('.clear');
  const linkButton = bar.querySelector('.copy-link');
  const findVisibleSectionId = () =>
    [...document.querySelectorAll('main > section')].findLast((section) => section.getBoundingClientRect().top < innerHeight / 2)?.id ?? '';

  nodeSelect.addEventListener('change', () => updateView({ node: nodeSelect.value }, findVisibleSectionId()));
  nameInput.addEventListener('input', () => updateView({ match: nameInput.value }, findVisibleSectionId()));
  clearButton.addEventListener('click', () => updateView({ node: '', match: '', slot: '' }));
  linkButton.addEventListener('click', () => {
    updateView({}, findVisibleSectionId());
    copyText(location.href, linkButton);
  });
  clearButton.hidden = true;
  viewEvents.addEventListener('change', () => {
    // A link may name a node that this page does not have.
    if (![...nodeSelect.options].some((option) => option.value === view.node)) return updateView({ node: '' });
    nodeSelect.value = view.node;
    nameInput.value = view.match;
    clearButton.hidden = !view.node && !view.match;
  });
}

function enableFragmentLinks() {
  openFragment(location.hash);
  addEventListener('hashchange', () => openFragment(location.hash));
  // A link to the current fragment fires no hashchange.
  addEventListener('click', (event) => {
    const href = event.target.closest('a')?.getAttribute('href');
    if (href === location.hash) openFragment(href);
  });
}
