// The theme switch, and copying to the clipboard.

const THEME_STORAGE_KEY = 'skewscope-theme';

/** Returns null where the browser denies storage, as in a sandboxed frame. */
function findStorage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

function enableThemeSwitch() {
  const button = document.querySelector('.theme');
  const systemDarkQuery = matchMedia('(prefers-color-scheme: dark)');
  const { dataset } = document.documentElement;
  const isDark = () => (dataset.theme ? dataset.theme === 'dark' : systemDarkQuery.matches);
  const storedTheme = findStorage()?.getItem(THEME_STORAGE_KEY);
  if (storedTheme) dataset.theme = storedTheme;
  button.setAttribute('aria-pressed', isDark());
  button.addEventListener('click', () => {
    dataset.theme = isDark() ? 'light' : 'dark';
    findStorage()?.setItem(THEME_STORAGE_KEY, dataset.theme);
    button.setAttribute('aria-pressed', isDark());
  });
}

/** Copies `text`, and shows the outcome on `button` for two seconds. */
async function copyText(text, button) {
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = 'Copied';
  } catch {
    // A page that is served over plain HTTP has no clipboard API.
    addEventListener('copy', (event) => {
      event.clipboardData.setData('text/plain', text);
      event.preventDefault();
    }, { once: true });
    button.textContent = document.execCommand('copy') ? 'Copied' : 'Not copied';
  }
  setTimeout(() => (button.textContent = button.dataset.label), 2000);
}

function enableCopy(command) {
  const button = command.querySelector('button');
  button.addEventListener('click', () => copyText(command.querySelector('code').textContent, button));
}
