// Copying, pasting, and files that are dropped or pasted.
import type { Terminal } from "@xterm/xterm";
import { call } from "../api";
import { h } from "../dom";
import { here } from "../here";
import { chord, isChord, isMac } from "../keys";
import { preferences } from "../preferences";
import { attempt, copy, toast } from "../widgets";

const maxFileMiB = 64;

function sendFiles(terminal: Terminal, id: string, files: File[]) {
  return attempt(async () => {
    for (const file of files) {
      if (file.size > maxFileMiB << 20) throw new Error(`${file.name} is over the limit of ${maxFileMiB} MiB.`);
      const note = toast(`Storing ${file.name}…`, { lifeMs: 0 });
      const { quoted } = await call<{ quoted: string }>("POST", `/sessions/${id}/upload`, file, {
        name: file.name,
      }).finally(() => note.remove());
      terminal.paste(`${quoted} `);
    }
    terminal.focus();
  });
}

function takeFiles(terminal: Terminal, element: HTMLElement, id: string) {
  const take = (event: Event, data: DataTransfer | null) => {
    element.classList.remove("dropping");
    if (!data?.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    void sendFiles(terminal, id, [...data.files]);
  };
  element.addEventListener("paste", (event) => take(event, event.clipboardData), { capture: true });
  element.addEventListener("drop", (event) => take(event, event.dataTransfer));
  element.addEventListener("dragleave", () => element.classList.remove("dropping"));
  element.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    element.classList.add("dropping");
  });
  const picker = h("input", { type: "file", multiple: true });
  picker.addEventListener("change", () =>
    sendFiles(terminal, id, [...(picker.files ?? [])]).then(() => (picker.value = "")),
  );
  here.commands.push({ name: "Send a file and type its path", run: () => picker.click() });
}

/** A program may set the clipboard (OSC 52) from the tab in use, never unnoticed. */
function letProgramsCopy(terminal: Terminal) {
  terminal.parser.registerOscHandler(52, (payload) => {
    const encoded = /^\w*;([A-Za-z0-9+/]+)=*$/.exec(payload)?.[1];
    if (encoded && encoded.length % 4 !== 1 && document.hasFocus()) {
      const text = new TextDecoder().decode(Uint8Array.from(atob(encoded), (char) => char.charCodeAt(0)));
      navigator.clipboard?.writeText(text).then(
        () => toast("The program has set the clipboard", { lifeMs: 2000 }),
        () => {},
      );
    }
    return true;
  });
}

export function connectClipboard(terminal: Terminal, element: HTMLElement, id: string) {
  const copySelection = () => terminal.hasSelection() && attempt(() => copy(terminal.getSelection()));
  terminal.attachCustomKeyEventHandler((event) => {
    if (!isMac && isChord(event, "C")) {
      event.preventDefault();
      if (event.type === "keydown") void copySelection();
      return false;
    }
    return !isChord(event, "V") && !(isMac && event.metaKey && event.key !== "a"); // left to the browser
  });
  element.addEventListener("mouseup", () => preferences.copyOnSelect && copySelection());
  takeFiles(terminal, element, id);
  letProgramsCopy(terminal);
  here.commands.push(
    { name: "Copy the selection", hint: chord("C"), run: copySelection },
    { name: "Paste", hint: chord("V"), run: async () => terminal.paste(await navigator.clipboard.readText()) },
    { name: "Select all", run: () => terminal.selectAll() },
  );
}
