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

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
export let theme = recall("theme") ?? "auto";

/** @param {string} choice "dark", "light" or "auto" */
export function setTheme(choice) {
  theme = choice;
  const root = document.documentElement;
  root.dataset.theme = choice === "dark" || (choice === "auto" && systemIsDark.matches) ? "dark" : "light";
  const surface = getComputedStyle(root).getPropertyValue("--surface");
  for (const meta of document.querySelectorAll("meta[name=theme-color]")) meta.setAttribute("content", surface);
}

systemIsDark.addEventListener("change", () => setTheme(theme));
