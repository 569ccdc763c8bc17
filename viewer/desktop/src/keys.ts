// The page's own keys use Cmd on a Mac and Ctrl+Shift elsewhere, neither of which a shell sees.

export const isMac = navigator.platform.startsWith("Mac");
export const chord = (key: string) => (isMac ? `⌘${key}` : `Ctrl+Shift+${key}`);

export function isChord(event: KeyboardEvent, key: string) {
  const held = isMac
    ? event.metaKey && !event.ctrlKey && !event.shiftKey
    : event.ctrlKey && event.shiftKey && !event.metaKey;
  const pressed = /^[ -~]$/.test(event.key) ? event.key.toUpperCase() : event.code.replace("Key", ""); // by position on a layout that is not Latin
  return held && !event.altKey && pressed === key;
}

export function onChord(key: string, action: () => unknown) {
  addEventListener(
    "keydown",
    (event) => {
      if (!isChord(event, key)) return;
      event.preventDefault();
      event.stopPropagation();
      if (!event.repeat) action();
    },
    { capture: true },
  );
}
