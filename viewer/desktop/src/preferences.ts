// What is kept in this browser alone. Its other tabs follow at once.

export function recall<T>(key: string, fallback: T): T {
  try {
    return { ...fallback, ...JSON.parse(localStorage.getItem(key) ?? "{}") };
  } catch {
    return { ...fallback };
  }
}

export function remember(key: string, value: object) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // Without storage it holds for this tab.
  }
}

const defaults = {
  fontSize: 14,
  lineHeight: 1.2,
  renderer: "auto",
  cursorBlink: false,
  copyOnSelect: false,
  alerts: false,
  screenReader: false,
  optionIsMeta: false,
};
export const preferences = recall("preferences", defaults);

const changes = new EventTarget();
export const onPreferences = (listener: () => void) => changes.addEventListener("change", listener);

export function prefer(change: Partial<typeof defaults>) {
  remember("preferences", Object.assign(preferences, change));
  changes.dispatchEvent(new Event("change"));
}

addEventListener("storage", ({ key }) => {
  if (key !== "preferences") return;
  Object.assign(preferences, recall(key, defaults));
  changes.dispatchEvent(new Event("change"));
});
