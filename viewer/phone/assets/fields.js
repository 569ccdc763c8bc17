// The Type tab's two fields, of which one shows: the compose box, and the masked field for passwords.
import { byId, fitHeight, onTap, take, typed } from "./dom.js";

export const line = typed("line", HTMLTextAreaElement);
export const secret = typed("secret", HTMLInputElement);

let passwordAsked = false;
/** @type {boolean | undefined} What the person has set the switch to. It holds for one prompt. */
let chosen;
/** Whether the masked text was meant for a prompt that the host knew of. The host refuses it anywhere else. */
let meantForPrompt = false;

export function currentField() {
  return secret.hidden ? line : secret;
}

/** A half-typed password stays masked even if the program stops asking. */
export function showField() {
  const masked = secret.value !== "" || (chosen ?? passwordAsked);
  meantForPrompt = passwordAsked || (meantForPrompt && secret.value !== "");
  const field = masked ? secret : line;
  const other = masked ? line : secret;
  const focused = document.activeElement === other;
  field.hidden = false;
  if (focused) field.focus();
  other.hidden = true;
  byId("mask").ariaPressed = String(masked);
  fitHeight(line);
}

/** @param {boolean} asked */
export function setPasswordAsked(asked) {
  if (asked !== passwordAsked) chosen = undefined;
  passwordAsked = asked;
  showField();
}

/**
 * Empties the field that shows, and returns the input that enters its text.
 * @returns {Input}
 */
export function takeEntry() {
  const isPassword = !secret.hidden && meantForPrompt;
  const text = take(currentField());
  if (chosen) chosen = undefined;
  showField();
  return isPassword ? { text, secret: true } : { text, enter: true };
}

/** @param {string} text */
function characterLengths(text) {
  return Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment.length);
}

/**
 * Applies a key to text that has not been sent yet, and says whether it was one for that.
 * @param {string} key
 */
export function editField(key) {
  const field = currentField();
  if (!field.value || !["Backspace", "Left", "Right"].includes(key)) return false;
  const start = field.selectionStart ?? 0;
  const end = field.selectionEnd ?? 0;
  const before = start < end ? start : start - (characterLengths(field.value.slice(0, start)).at(-1) ?? 0);
  const after = start < end ? end : end + (characterLengths(field.value.slice(end))[0] ?? 0);
  const caret = key === "Right" ? after : before;
  if (key === "Backspace") field.setRangeText("", before, end);
  field.setSelectionRange(caret, caret);
  showField();
  return true;
}

/** Takes the character before the caret out of the field that shows. */
export function takeLastCharacter() {
  const field = currentField();
  const caret = field.selectionStart ?? 0;
  const character = Array.from(field.value.slice(0, caret)).at(-1) ?? "";
  field.setRangeText("", caret - character.length, caret, "end");
  return character;
}

onTap(byId("mask"), () => {
  chosen = secret.hidden === true;
  const text = take(currentField());
  (chosen ? secret : line).value += text;
  showField();
  currentField().focus();
});
