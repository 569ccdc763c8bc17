// The Type tab: the compose box, the masked field, live keys and the key bar.
import { byId, composes, fitHeight, onTap, take, typed } from "./dom.js";

const REPEAT_AFTER_MS = 400;
const REPEAT_EVERY_MS = 70;
/** The keys that type no text, by their names in the browser. */
const NAMED_KEY =
  /^(?:Arrow)?(Up|Down|Left|Right|Enter|Tab|Backspace|Escape|Delete|Insert|Home|End|PageUp|PageDown|F[1-9]|F1[0-2])$/;

/**
 * @param {import("./outbox.js").Outbox} outbox
 * @param {() => void} onTyped
 */
export function setUpKeyboard(outbox, onTyped) {
  const line = typed("line", HTMLTextAreaElement);
  const secret = typed("secret", HTMLInputElement);
  const modifiers = Array.from(byId("keys").querySelectorAll("button")).filter((key) => key.dataset.modifier);
  let live = false;
  let passwordAsked = false;
  /** What the compose box held when live keys took it over. */
  let draft = "";

  /** @param {Deed} deed */
  function send(deed) {
    outbox.add(deed);
    onTyped();
  }

  const held = () => modifiers.filter((key) => key.ariaPressed === "true");

  /** @param {string} name */
  function withModifiers(name) {
    const prefixes = held().map((key) => `${key.dataset.modifier}-`);
    for (const key of modifiers) key.ariaPressed = "false";
    return prefixes.join("") + name;
  }

  /** @param {string} character */
  function pressCharacter(character) {
    send({ press: withModifiers(character === " " ? "Space" : character === "\n" ? "Enter" : character) });
  }

  function submit() {
    send(secret.hidden ? { text: take(line), enter: true } : { text: take(secret), secret: true });
    showField();
  }

  // A half-typed password stays masked even if the program stops asking, and the host then refuses it.
  function showField() {
    const masked = passwordAsked || secret.value !== "";
    const [field, other] = masked ? [secret, line] : [line, secret];
    const focused = document.activeElement === other;
    field.hidden = false;
    if (focused) field.focus();
    other.hidden = true;
    line.placeholder = live ? "Keys go at once" : "Type a command";
  }

  function takeTyped() {
    const caret = line.selectionStart;
    const character = Array.from(line.value.slice(0, caret)).at(-1);
    if (held().length > 0 && character) {
      line.value = line.value.slice(0, caret - character.length) + line.value.slice(caret);
      line.selectionStart = line.selectionEnd = caret - character.length;
      if (live && line.value) outbox.addText(take(line));
      pressCharacter(character);
    } else if (live && line.value) {
      outbox.addText(take(line).replaceAll("\n", "\r"));
      onTyped();
    }
  }

  line.addEventListener("input", (event) => {
    const { isComposing, inputType } = /** @type {InputEvent} */ (event);
    if (inputType === "insertFromPaste") {
      if (live) send({ text: take(line), paste: true });
    } else if (!inputType?.startsWith("delete") && (!isComposing || held().length > 0)) {
      takeTyped();
    }
    fitHeight(line);
  });
  line.addEventListener("compositionend", () => live && takeTyped());

  // Android's keyboards often name no key, so Enter shows only as a line break.
  let shiftHeld = false;
  line.addEventListener("beforeinput", (event) => {
    if (
      live ||
      shiftHeld ||
      !(event.inputType === "insertLineBreak" || (event.inputType === "insertText" && event.data === "\n"))
    )
      return;
    event.preventDefault();
    if (held().length > 0) pressKey("Enter");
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
  secret.addEventListener("input", showField);
  onTap(byId("send-line"), submit);

  onTap(byId("live"), () => {
    if (live) takeTyped(); // what an input method has not confirmed
    live = !live;
    byId("live").ariaPressed = String(live);
    if (live) draft = take(line);
    else line.value = draft;
    fitHeight(line);
    showField();
    line.focus();
  });

  /** @param {string} name */
  function pressKey(name) {
    // The shell can only complete what it has been given.
    if (name === "Tab" && line.value && !line.hidden) send({ text: take(line) });
    const press = withModifiers(name);
    if (press === "Ctrl-c") secret.value = "";
    // A bare Enter ahead of an answer that waits in the box would choose the default.
    if (press === "Enter" && (secret.hidden ? line : secret).value) submit();
    else send({ press });
    showField();
    return press;
  }

  let repeating = 0;
  /**
   * @param {string} press
   * @param {number} delay
   */
  function repeat(press, delay) {
    clearTimeout(repeating);
    repeating = setTimeout(() => {
      if (outbox.items.length === 0) send({ press }); // or a slow network would go on after the finger has left
      repeat(press, REPEAT_EVERY_MS);
    }, delay);
  }
  for (const type of ["pointerup", "pointercancel", "blur"]) addEventListener(type, () => clearTimeout(repeating));

  for (const key of byId("keys").querySelectorAll("button")) {
    const name = key.dataset.key;
    if (!name) {
      onTap(key, () => {
        key.ariaPressed = String(key.ariaPressed !== "true");
        line.focus();
      });
    } else if (key.dataset.repeat === undefined) {
      onTap(key, () => pressKey(name));
    } else {
      key.addEventListener("pointerdown", () => repeat(pressKey(name), REPEAT_AFTER_MS));
      key.addEventListener("contextmenu", (event) => event.preventDefault());
      onTap(key, (event) => event.detail === 0 && pressKey(name)); // without a pointer, as from a keyboard
    }
  }

  showField();
  return {
    /** @param {boolean} asked */
    setPasswordAsked(asked) {
      passwordAsked = asked;
      showField();
    },
    /** Types text, or adds it to the command that is being composed. @param {string} text */
    insert(text) {
      if (live || !line.value) return send({ text, paste: true });
      line.setRangeText(text, line.selectionStart, line.selectionEnd, "end");
      fitHeight(line);
    },
  };
}
