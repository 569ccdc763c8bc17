// Small helpers for the DOM. Text only ever goes in as text.

/** @param {string} id */
export function byId(id) {
  return typed(id, HTMLElement);
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function typed(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * Shows text in an element, or hides the element if there is none.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function say(element, text) {
  element.textContent = text;
  element.hidden = !text;
}

/**
 * Handles taps on a button without taking the focus, which would close the keyboard.
 * @param {HTMLElement} button
 * @param {(event: MouseEvent) => void} handle
 */
export function onTap(button, handle) {
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", handle);
}

/** @param {HTMLTextAreaElement} field */
export function fitHeight(field) {
  field.style.height = "";
  if (field.value) field.style.height = `${field.scrollHeight + field.offsetHeight - field.clientHeight}px`;
}

/**
 * Empties a field, and returns what it held.
 * @param {HTMLTextAreaElement | HTMLInputElement} field
 */
export function take(field) {
  const text = field.value;
  field.value = "";
  field.style.height = "";
  return text;
}

/**
 * Says whether a key belongs to an input method. Safari sends the last one after the composition has ended.
 * @param {KeyboardEvent} event
 */
export function composes(event) {
  return event.isComposing || event.keyCode === 229;
}

/**
 * Sets up a dialog that rises from the bottom when its button is tapped.
 * @param {string} id
 * @param {string} openerId
 */
export function sheet(id, openerId) {
  const dialog = typed(id, HTMLDialogElement);
  byId(openerId).addEventListener("click", () => dialog.showModal());
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close()); // on the backdrop
  return dialog;
}
