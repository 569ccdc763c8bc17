// The page's own shortcuts use Cmd on a Mac and Ctrl+Shift elsewhere, neither of which a shell sees.

export const isMac = navigator.platform.startsWith("Mac");
export const shortcutLabel = (key: string) => (isMac ? `⌘${key}` : `Ctrl+Shift+${key}`);

function hasShortcutModifiers({ ctrlKey, shiftKey, metaKey, altKey }: KeyboardEvent) {
  if (altKey) return false;
  return isMac ? metaKey && !ctrlKey && !shiftKey : ctrlKey && shiftKey && !metaKey;
}

export function isShortcut(event: KeyboardEvent, key: string) {
  // On a layout that is not Latin, a key counts by its position.
  const isLatin = /^[ -~]$/.test(event.key);
  const pressed = isLatin ? event.key.toUpperCase() : event.code.replace("Key", "");
  return hasShortcutModifiers(event) && pressed === key;
}

export function onShortcut(key: string, action: () => void) {
  function handleKey(event: KeyboardEvent) {
    if (!isShortcut(event, key)) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) action();
  }
  addEventListener("keydown", handleKey, { capture: true });
}
