// What this browser remembers. Storage may be forbidden or full, which costs only the memory.

/** @param {string} name */
export function recall(name) {
  try {
    return localStorage.getItem(`localterm.${name}`);
  } catch {
    return null;
  }
}

/**
 * @param {string} name
 * @param {string} value
 */
export function remember(name, value) {
  try {
    localStorage.setItem(`localterm.${name}`, value);
  } catch {
    // It holds for this visit.
  }
}

/** @param {string} name of what this tab held before it was reloaded */
export function kept(name) {
  try {
    return sessionStorage.getItem(`${location.pathname} ${name}`) ?? "";
  } catch {
    return "";
  }
}

/**
 * Stores a value whenever the page goes out of sight, since a phone may then drop it without a word.
 * @param {string} name
 * @param {() => string} read
 */
export function keepForReload(name, read) {
  function store() {
    try {
      sessionStorage.setItem(`${location.pathname} ${name}`, read());
    } catch {
      // It goes with the page.
    }
  }
  document.addEventListener("visibilitychange", store);
  addEventListener("pagehide", store);
}

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
export let theme = recall("theme") ?? "auto";

/** @type {Colors} the owner's theme, as last heard of, so that the page does not open in other colours */
let colors = JSON.parse(recall("colors") ?? "{}");

/** @param {Colors} chosen */
export function setColors(chosen) {
  colors = chosen;
  remember("colors", JSON.stringify(chosen));
  setTheme(theme);
}

/**
 * Puts a theme's colours over the page's own, or takes them off. Those of states and buttons stay, as they carry meaning.
 * @param {HTMLElement} root
 * @param {string[]} palette
 */
function paint(root, palette = []) {
  const [ground, text] = palette.slice(16);
  if (ground) {
    const [r, g, b] = [1, 3, 5].map((at) => parseInt(ground.slice(at, at + 2), 16));
    root.dataset.theme = 0.299 * r + 0.587 * g + 0.114 * b < 128 ? "dark" : "light";
  }
  const mix = (/** @type {number} */ share) => (ground ? `color-mix(in srgb, var(--text) ${share}%, ${ground})` : "");
  const shades = { ground, text, surface: mix(4), raised: mix(13), line: mix(15), muted: mix(78) };
  for (const [name, value] of Object.entries(shades)) root.style.setProperty(`--${name}`, value ?? "");
  for (let i = 0; i < 16; i++) root.style.setProperty(`--c${i}`, palette[i] ?? "");
}

/** @param {string} choice "dark", "light" or "auto" */
export function setTheme(choice) {
  theme = choice;
  const root = document.documentElement;
  root.dataset.theme = choice === "dark" || (choice === "auto" && systemIsDark.matches) ? "dark" : "light";
  paint(root, choice === "auto" ? colors[systemIsDark.matches ? "dark" : "light"] : undefined);
  const surface = root.style.getPropertyValue("--ground") || getComputedStyle(root).getPropertyValue("--surface");
  for (const meta of document.querySelectorAll("meta[name=theme-color]")) meta.setAttribute("content", surface);
}

systemIsDark.addEventListener("change", () => setTheme(theme));
