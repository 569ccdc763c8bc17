// Copying, pasting, and files that are dropped or pasted.
import type { Terminal } from "@xterm/xterm";
import { request } from "../api";
import { currentTab } from "../current-tab";
import { isMac, isShortcut, shortcutLabel } from "../keys";
import { preferences } from "../preferences";
import { pickFiles } from "../ui/file-picker";
import { copyText, reportFailure, showToast } from "../ui/toast";

const maxFileMiB = 64;

/** uploadFiles stores files with the session, and types their paths. */
async function uploadFiles(terminal: Terminal, id: string, files: File[]) {
  for (const file of files) {
    if (file.size > maxFileMiB << 20) throw new Error(`${file.name} is over the limit of ${maxFileMiB} MiB.`);
    const dismiss = showToast(`Storing ${file.name}…`, { lifeMs: 0 });
    const upload = request<{ quoted: string }>("POST", `/sessions/${id}/upload`, file, { name: file.name });
    const { quoted } = await upload.finally(dismiss);
    terminal.paste(`${quoted} `);
  }
  terminal.focus();
}

function acceptFiles(terminal: Terminal, element: HTMLElement, id: string) {
  const upload = (files: File[]) => uploadFiles(terminal, id, files);

  function handleTransfer(event: Event, data: DataTransfer | null) {
    element.classList.remove("dropping");
    if (!data?.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    void reportFailure(() => upload([...data.files]));
  }

  element.addEventListener("paste", (event) => handleTransfer(event, event.clipboardData), { capture: true });
  element.addEventListener("drop", (event) => handleTransfer(event, event.dataTransfer));
  element.addEventListener("dragleave", () => element.classList.remove("dropping"));
  element.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    element.classList.add("dropping");
  });
  currentTab.commands.push({ name: "Send a file and type its path", run: () => pickFiles({ multiple: true }, upload) });
}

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
  acceptFiles(terminal, element, id);
  letProgramsCopy(terminal);
  currentTab.commands.push(
    { name: "Copy the selection", hint: shortcutLabel("C"), run: copySelection },
    { name: "Paste", hint: shortcutLabel("V"), run: async () => terminal.paste(await navigator.clipboard.readText()) },
    { name: "Select all", run: () => terminal.selectAll() },
  );
}
