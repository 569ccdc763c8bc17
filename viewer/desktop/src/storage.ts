// Objects in this browser's local storage.

export function loadStored<T extends object>(key: string, defaults: T): T {
  try {
    return { ...defaults, ...JSON.parse(localStorage.getItem(key) ?? "{}") };
  } catch {
    return { ...defaults };
  }
}

export function saveStored(key: string, value: object) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // Without storage, the value lasts as long as this tab.
  }
}

/** keepOverReload hands what save gives to the next page in this tab. It returns what the page before has left under that key. */
export function keepOverReload<T>(key: string, save: () => T | undefined): T | undefined {
  function take() {
    try {
      const stored = sessionStorage.getItem(key);
      sessionStorage.removeItem(key); // or a duplicate of this tab would get it too
      return stored ? JSON.parse(stored) : undefined;
    } catch {
      return undefined;
    }
  }
  addEventListener("pagehide", () => {
    const value = save();
    try {
      if (value) sessionStorage.setItem(key, JSON.stringify(value));
    } catch {
      // The page is leaving, and can tell nobody.
    }
  });
  addEventListener("pageshow", ({ persisted }) => persisted && take());
  return take();
}
