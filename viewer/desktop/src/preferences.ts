// Settings that are kept in this browser alone. Its other tabs follow at once.
import { signal } from "@preact/signals";
import { loadStored, saveStored } from "./storage";

const storageKey = "preferences";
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

export const fontSizeRange = { min: 8, max: 40 };
export const preferences = signal(loadStored(storageKey, defaults));

export function setPreferences(change: Partial<typeof defaults>) {
  preferences.value = { ...preferences.value, ...change };
  saveStored(storageKey, preferences.value);
}

addEventListener("storage", ({ key }) => {
  if (key === storageKey) preferences.value = loadStored(storageKey, defaults);
});
