// Copying, and the keys and commands for the clipboard.
import type { Terminal } from "@xterm/xterm";
import { currentTab } from "../current-tab";
import { isMac, isShortcut, shortcutLabel } from "../keys";
import { preferences } from "../preferences";
import { copyText, reportFailure, showToast } from "../ui/toast";
import { acceptTransfers, pasteClipboard } from "./transfer";

/** A program may set the clipboard (OSC 52) from the tab in use, never unnoticed. */
function letProgramsCopy(terminal: Terminal) {
  terminal.parser.registerOscHandler(52, (payload) => {
    const encoded = /^\w*;([A-Za-z0-9+/]+)=*$/.exec(payload)?.[1];
    const isBase64 = encoded !== undefined && encoded.length % 4 !== 1;
    if (isBase64 && document.hasFocus()) {
      const bytes = Uint8Array.from(atob(encoded), (char) => char.charCodeAt(0));
      const text = new TextDecoder().decode(bytes);
      navigator.clipboard?.writeText(text).then(
        () => showToast("The program has set the clipboard", { lifeMs: 2000 }),
        () => {},
      );
    }
    return true;
  });
}

export function connectClipboard(terminal: Terminal, element: HTMLElement, id: string) {
  function copySelection() {
    if (terminal.hasSelection()) void reportFailure(() => copyText(terminal.getSelection()));
  }

  // The handler returns whether the terminal gets the key.
  terminal.attachCustomKeyEventHandler((event) => {
    if (!isMac && isShortcut(event, "C")) {
      event.preventDefault();
      if (event.type === "keydown") copySelection();
      return false;
    }
    const isForBrowser = isShortcut(event, "V") || (isMac && event.metaKey && event.key !== "a");
    return !isForBrowser;
  });
  element.addEventListener("mouseup", () => {
    if (preferences.value.copyOnSelect) copySelection();
  });
  acceptTransfers(terminal, element, id);
  letProgramsCopy(terminal);
  currentTab.commands.push(
    { name: "Copy the selection", hint: shortcutLabel("C"), run: copySelection },
    { name: "Paste", hint: shortcutLabel("V"), run: () => pasteClipboard(terminal, id) },
    { name: "Select all", run: () => terminal.selectAll() },
  );
}
