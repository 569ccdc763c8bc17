// Runs before the rest of the page has loaded. A hidden field takes what is typed until the terminal can; replay.ts passes it on.
import { isMac } from "../keys";
import { keepOverReload } from "../storage";

/** A paste or a drop that is not just text. It becomes plain pastes once there is a session to store its files. */
export type Transfer = { at: number; paste: string; files: File[] };
export type Stroke = Transfer | ({ at: number } & ({ text: string } | { paste: string } | { key: KeyboardEventInit }));

declare global {
  interface Window {
    earlyKeys: { field: HTMLTextAreaElement; strokes: Stroke[]; take(): Stroke[]; stopCatchingDrops(): void };
  }
}

const field = document.createElement("textarea");
const strokes: Stroke[] = [];

function recordText() {
  if (field.value) strokes.push({ at: Date.now(), text: field.value });
  field.value = "";
}

function take() {
  recordText();
  return strokes.splice(0);
}

/** The field itself turns these keys into text, or they mean nothing alone. */
function isLeftToField(event: KeyboardEvent) {
  const isCharacter = [...event.key].length === 1;
  const hasCommandKey = event.ctrlKey || event.metaKey || (event.altKey && !isMac);
  if (isCharacter) return !hasCommandKey || event.getModifierState("AltGraph");
  return (
    event.isComposing || /^(Shift|Control|Alt|AltGraph|Meta|Dead|Process|Unidentified|\w+Lock|F\d+)$/.test(event.key)
  );
}

field.addEventListener("keydown", (event) => {
  if (isLeftToField(event)) return;
  const { key, code, keyCode, ctrlKey, shiftKey, altKey, metaKey } = event;
  const mayBeForBrowser = metaKey || (ctrlKey && shiftKey) || key === "Insert";
  if (!mayBeForBrowser) event.preventDefault();
  recordText();
  strokes.push({ at: Date.now(), key: { key, code, keyCode, ctrlKey, shiftKey, altKey, metaKey } });
});
field.addEventListener("input", (event) => {
  if (!(event as InputEvent).isComposing) recordText();
});
// Pasted text is kept out of the field here, since Chrome repeats a paste as plain text whose own event was prevented.
field.addEventListener("beforeinput", (event) => {
  if (event.inputType === "insertFromPaste") event.preventDefault();
});
field.addEventListener("paste", (event) => {
  const paste = event.clipboardData?.getData("text/plain") ?? "";
  const files = [...(event.clipboardData?.files ?? [])];
  if (files.length) event.preventDefault();
  recordText();
  strokes.push(paste && !files.length ? { at: Date.now(), paste } : { at: Date.now(), paste, files });
});

function catchDrop(event: DragEvent) {
  if (document.querySelector("dialog[open]")) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.type !== "drop") return;
  const files = [...(event.dataTransfer?.files ?? [])];
  const text = event.dataTransfer?.getData("text/plain") || event.dataTransfer?.getData("text/uri-list");
  recordText();
  if (files.length) strokes.push({ at: Date.now(), paste: "", files });
  else if (text) strokes.push({ at: Date.now(), paste: text });
}

const drops = new AbortController();
addEventListener("dragover", catchDrop, { capture: true, signal: drops.signal });
addEventListener("drop", catchDrop, { capture: true, signal: drops.signal });

field.ariaLabel = "Terminal input";
field.tabIndex = -1;
field.spellcheck = false;
field.autocapitalize = "off";
field.style.cssText = "position: fixed; top: 0; left: 0; opacity: 0; pointer-events: none";
document.documentElement.append(field);
window.earlyKeys = { field, strokes, take, stopCatchingDrops: () => drops.abort() };

const before = keepOverReload("earlyKeys", () => (strokes.length ? { url: location.href, strokes } : undefined));
if (before?.url === location.href) strokes.push(...before.strokes);

// These pages open on the control room or on a question, and what is typed there is not for a shell.
const query = new URLSearchParams(location.search);
const opensOnTerminal = !history.state?.place && !["room", "cmd", "shell"].some((name) => query.has(name));
if (opensOnTerminal) field.focus();
