// The Type tab: sending a line, live keys and the key bar.
import { byId, composes, fitHeight, onTap, take } from "./dom.js";
import { currentField, editField, line, secret, showField, takeEntry, takeLastCharacter } from "./fields.js";
import { keepForReload, kept } from "./settings.js";

const REPEAT_AFTER_MS = 400;
const REPEAT_EVERY_MS = 70;
/** A bare Enter this soon after another is a double tap, and would answer a question that nobody has seen. */
const DOUBLE_TAP_MS = 600;
/** The keys that type no text, by their names in the browser. */
const NAMED_KEY =
  /^(?:Arrow)?(Up|Down|Left|Right|Enter|Tab|Backspace|Escape|Delete|Insert|Home|End|PageUp|PageDown|F[1-9]|F1[0-2])$/;

/** @param {Input | undefined} input */
function endsInEnter(input) {
  return Boolean(input?.enter || input?.secret || input?.press === "Enter");
}

/**
 * @param {import("./outbox.js").Outbox} outbox
 * @param {() => void} onTyped
 */
export function setUpKeyboard(outbox, onTyped) {
  const modifiers = Array.from(byId("keys").querySelectorAll("button")).filter((key) => key.dataset.modifier);
  let live = false;
  /** What the compose box held when live keys took it over. */
  let draft = "";
  /** When the last input was made, if it ended in Enter. */
  let enteredAt = -Infinity;

  /** Sends what live keys have left in the box, such as a word that an input method has not confirmed. */
  function flushLive() {
    if (!live || !line.value) return;
    outbox.addText(take(line).replaceAll("\n", "\r"));
    enteredAt = -Infinity;
    onTyped();
  }

  /** @param {Input} input */
  function send(input) {
    flushLive();
    outbox.add(input);
    enteredAt = endsInEnter(input) ? performance.now() : -Infinity;
    onTyped();
  }

  function repeatsEnter() {
    return performance.now() - enteredAt < DOUBLE_TAP_MS || endsInEnter(outbox.items.at(-1)?.input);
  }

  const held = () => modifiers.filter((key) => key.ariaPressed === "true");

  function releaseModifiers() {
    for (const key of modifiers) key.ariaPressed = "false";
  }

  /** @param {string} name */
  function withModifiers(name) {
    const prefixes = held().map((key) => `${key.dataset.modifier}-`);
    releaseModifiers();
    return prefixes.join("") + name;
  }

  function submit() {
    releaseModifiers();
    if (currentField().value || !repeatsEnter()) send(takeEntry());
  }

  /** @param {string} press a key's name with its modifiers */
  function pressKey(press) {
    // The shell can only complete what it has been given, and a new line belongs after it.
    if (/^Tab$|-Enter$/.test(press) && line.value && !line.hidden) send({ text: take(line) });
    if (/^Ctrl-[cu]$/i.test(press)) secret.value = "";
    // A bare Enter ahead of an answer that waits in the box would choose the default.
    if (press === "Enter" && currentField().value) submit();
    else if (press !== "Enter" || !repeatsEnter()) send({ press });
    showField();
  }

  function takeTyped() {
    const character = held().length > 0 ? takeLastCharacter() : "";
    if (character) pressKey(withModifiers({ " ": "Space", "\n": "Enter" }[character] ?? character));
    else flushLive();
  }

  /** @param {Event} event */
  function onInput(event) {
    const { isComposing, inputType } = /** @type {InputEvent} */ (event);
    if (inputType === "insertFromPaste") {
      if (live && line.value) send({ text: take(line), paste: true });
    } else if (!inputType?.startsWith("delete") && (!isComposing || held().length > 0)) {
      takeTyped();
    }
    showField();
  }
  line.addEventListener("input", onInput);
  secret.addEventListener("input", onInput);
  line.addEventListener("compositionend", () => live && takeTyped());

  // Android's keyboards often name no key, so Enter shows only as a line break.
  let shiftHeld = false;
  line.addEventListener("beforeinput", (event) => {
    const isEnter = event.inputType === "insertLineBreak" || (event.inputType === "insertText" && event.data === "\n");
    if (live || shiftHeld || !isEnter) return;
    event.preventDefault();
    if (held().length > 0) pressKey(withModifiers("Enter"));
    else submit();
  });

  line.addEventListener("keydown", (event) => {
    // iOS holds Shift by itself at the start of a line.
    shiftHeld = event.shiftKey && matchMedia("(hover: hover)").matches;
    if (composes(event) || event.metaKey || event.getModifierState("AltGraph") || !live) return;
    const named = NAMED_KEY.exec(event.key)?.[1];
    const chord = (event.ctrlKey || event.altKey) && /^[ -~]$/.test(event.key);
    if (!named && !chord) return;
    event.preventDefault();
    const prefixes = `${event.ctrlKey ? "Ctrl-" : ""}${event.altKey ? "Alt-" : ""}${named && shiftHeld ? "Shift-" : ""}`;
    send({ press: withModifiers(prefixes + (named ?? event.key.replace(" ", "Space"))) });
  });

  secret.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || composes(event)) return;
    event.preventDefault();
    submit();
  });
  onTap(byId("send-line"), submit);

  onTap(byId("live"), () => {
    flushLive();
    live = !live;
    byId("live").ariaPressed = String(live);
    line.placeholder = live ? "Keys go at once" : "Command";
    if (live) draft = take(line);
    else line.value = draft;
    showField();
    currentField().focus();
  });

  /**
   * Acts on a key of the bar, and returns what repeats it. One that began in the field stays there.
   * @param {string} name
   */
  function tapKey(name) {
    const press = withModifiers(name);
    flushLive();
    if (editField(press)) return () => editField(press);
    pressKey(press);
    return () => outbox.items.length === 0 && send({ press }); // or a slow network would go on after the finger has left
  }

  let repeating = 0;
  /**
   * @param {() => void} step
   * @param {number} delay
   */
  function repeat(step, delay) {
    clearTimeout(repeating);
    repeating = setTimeout(() => {
      step();
      repeat(step, REPEAT_EVERY_MS);
    }, delay);
  }
  for (const type of ["pointerup", "pointercancel", "blur"]) addEventListener(type, () => clearTimeout(repeating));

  for (const key of byId("keys").querySelectorAll("button")) {
    const name = key.dataset.key;
    if (!name) {
      onTap(key, () => {
        key.ariaPressed = String(key.ariaPressed !== "true");
        currentField().focus();
      });
    } else if (key.dataset.repeat === undefined) {
      onTap(key, () => tapKey(name));
    } else {
      key.addEventListener("pointerdown", () => repeat(tapKey(name), REPEAT_AFTER_MS));
      key.addEventListener("contextmenu", (event) => event.preventDefault());
      onTap(key, (event) => event.detail === 0 && tapKey(name)); // without a pointer, as from a keyboard
    }
  }

  line.value = kept("line");
  keepForReload("line", () => (live ? draft : line.value));
  showField();

  /** Types text, or adds it as a word to the command that is being composed. */
  return (/** @type {string} */ text) => {
    if (live || !line.value) return send({ text, paste: true });
    const followsWord = /\S$/.test(line.value.slice(0, line.selectionStart));
    line.setRangeText(followsWord ? ` ${text}` : text, line.selectionStart, line.selectionEnd, "end");
    fitHeight(line);
  };
}
