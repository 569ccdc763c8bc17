// Elements for the web-control page. Text only ever becomes a text node.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string | false | null | undefined)[]} children
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) element.append(child);
  return /** @type {HTMLElementTagNameMap[K]} */ (element);
}

/**
 * replaceButtons replaces an element's children, and leaves the focus on the button of the same name.
 * @param {Element} parent
 * @param {Node[]} children
 */
export function replaceButtons(parent, children) {
  const focusedName = parent.contains(document.activeElement) && document.activeElement?.ariaLabel;
  parent.replaceChildren(...children);
  const successor = [...parent.querySelectorAll("button")].find((button) => button.ariaLabel === focusedName);
  successor?.focus({ preventScroll: true });
}

/** @param {string} kind one of a session's kinds, for the dot's colour @param {string} text */
export function badge(kind, text) {
  const dot = make("span", { className: "state" });
  dot.dataset.kind = kind;
  return make("span", { className: "badge" }, dot, text);
}

/** @param {unknown} error */
export function reasonOf(error) {
  if (error instanceof TypeError) return "localterm does not answer."; // fetch has failed
  return error instanceof Error ? error.message : String(error);
}
