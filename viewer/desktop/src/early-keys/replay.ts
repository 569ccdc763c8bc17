// Passes on what was typed before the page could take it.
import type { Terminal } from "@xterm/xterm";
import { holdBytes, holdMs, reportUndelivered } from "../terminal/undelivered";
import type { Stroke, Transfer } from "./catch";

type TextsOf = (transfer: Transfer) => Promise<string[]>;

const { field, strokes: waiting, take, stopCatchingDrops } = window.earlyKeys;
let isCatching = true;
let isStoring = false;

const textOf = (stroke: Stroke) => ("text" in stroke ? stroke.text : "paste" in stroke ? stroke.paste : "");

function pressOn(target: Element, key: KeyboardEventInit) {
  const press = (type: string) =>
    target.dispatchEvent(new KeyboardEvent(type, { ...key, bubbles: true, cancelable: true }));
  const isUnhandled = press("keydown");
  if (isUnhandled && key.key === "Backspace") document.execCommand("delete");
  press("keyup");
}

/** replay starts at first, and follows the focus wherever a key such as the palette's moves it. */
async function replay(strokes: Stroke[], first: Element, terminal?: Terminal) {
  const focusedAtStart = document.activeElement;
  for (const stroke of strokes) {
    const focused = document.activeElement ?? document.body;
    const target = focused === focusedAtStart ? first : focused;
    if ("key" in stroke) pressOn(target, stroke.key);
    else if (target !== terminal?.textarea) document.execCommand("insertText", false, textOf(stroke));
    else if ("paste" in stroke) terminal.paste(stroke.paste);
    else terminal.input(stroke.text);
    await Promise.resolve(); // the page renders, and no real key can come between
  }
}

/** replayShortcuts acts on an early shortcut of the page, and on what follows it. Keys for the terminal go on waiting. */
export async function replayShortcuts(isPageShortcut: (event: KeyboardEvent) => boolean) {
  const strokes = take();
  const found = strokes.findIndex(
    (stroke) => "key" in stroke && isPageShortcut(new KeyboardEvent("keydown", stroke.key)),
  );
  const forPage = found < 0 ? [] : strokes.splice(found);
  waiting.unshift(...strokes);
  await replay(forPage, field);
}

/** divertFocus keeps the keys in order: until the early ones have been passed on, the terminal leaves the focus to their field. */
export function divertFocus(terminal: Terminal) {
  terminal.textarea?.addEventListener("focus", () => isCatching && field.focus());
  // The field stays on the page, as a dialog that closes later gives the focus back to it.
  field.addEventListener("focus", () => isCatching || terminal.focus());
}

/** handOver ends the catching. */
function handOver(terminal?: Terminal) {
  isCatching = false;
  stopCatchingDrops();
  if (document.activeElement === field) {
    field.blur();
    terminal?.focus();
  }
  field.ariaHidden = "true";
  return take();
}

const nextTransfer = () => waiting.find((stroke) => "files" in stroke);

/** storeFiles puts paths in the place of files. Keys go on being caught meanwhile, so none overtakes a path. */
async function storeFiles(textsOf: TextsOf) {
  for (let transfer = nextTransfer(); transfer; transfer = nextTransfer()) {
    const { at, files } = transfer;
    const isWhole = files.every((file) => file instanceof File); // a reload keeps only text
    if (!isWhole) reportUndelivered("file");
    const texts = isWhole ? await textsOf(transfer) : [];
    const index = waiting.indexOf(transfer);
    if (index >= 0) waiting.splice(index, 1, ...texts.map((paste) => ({ at, paste })));
  }
}

export async function deliverEarlyKeys(terminal: Terminal, textsOf: TextsOf) {
  if (isStoring) return;
  const connectedAt = Date.now();
  isStoring = true;
  await storeFiles(textsOf);
  isStoring = false;
  const strokes = handOver(terminal);
  const isStale = strokes.some(({ at }) => connectedAt - at > holdMs);
  const isTooMuch = new Blob(strokes.map(textOf)).size > holdBytes;
  if (isStale || isTooMuch) reportUndelivered(isStale ? "stale" : "tooMuch");
  else if (terminal.textarea) await replay(strokes, terminal.textarea, terminal);
}

/** dropEarlyKeys is for a page that will have no running session to type in. */
export function dropEarlyKeys(terminal?: Terminal) {
  if (handOver(terminal).length) reportUndelivered("gone");
}

/** forgetEarlyKeys is for a page that opens another session than the one that was typed to. */
export function forgetEarlyKeys() {
  if (take().length) reportUndelivered("gone");
}
