// What is pasted or dropped. Text is typed; a file is stored with the session, and its path is typed.
import type { Terminal } from "@xterm/xterm";
import { request } from "../api";
import { currentTab } from "../current-tab";
import { pickFiles } from "../ui/file-picker";
import { reportFailure, showToast } from "../ui/toast";

const maxFileMiB = 64;

/** What takes the text and the paths. */
type Target = Pick<Terminal, "paste" | "focus">;

/** readFile comes before the request, which would fail on a folder just as it does without a supervisor. */
async function readFile(file: File) {
  if (file.size > maxFileMiB << 20) throw new Error(`${file.name} is over the limit of ${maxFileMiB} MiB.`);
  try {
    return new Blob([await file.arrayBuffer()]);
  } catch {
    throw new Error(`${file.name} is a folder, or cannot be read. Only files can be sent.`);
  }
}

async function uploadFile(terminal: Target, id: string, file: File) {
  const content = await readFile(file);
  const dismiss = showToast(`Storing ${file.name}…`, { lifeMs: 0 });
  const upload = request<{ quoted: string }>("POST", `/sessions/${id}/upload`, content, { name: file.name });
  const { quoted } = await upload.finally(dismiss);
  terminal.paste(`${quoted} `);
}

/** uploadFiles goes on after a file that fails. */
async function uploadFiles(terminal: Target, id: string, files: File[]) {
  for (const file of files) await reportFailure(() => uploadFile(terminal, id, file));
  terminal.focus();
}

/** A spreadsheet copies cells as text and as a picture, and means the text. A file manager copies files and their names, and means the files. */
function isTextMeant(text: string, files: File[]) {
  const namesFile = (line: string) => files.some(({ name }) => line.endsWith(name) || line.endsWith(encodeURI(name)));
  const lines = text.trim().split(/[\r\n]+/);
  return files.length ? text.trim() !== "" && !lines.every(namesFile) : text !== "";
}

async function readClipboard() {
  try {
    return await navigator.clipboard.read();
  } catch {
    throw new Error(
      "The browser does not let this page read the clipboard. Allow that for this site, or drop the file here.",
    );
  }
}

/** pasteClipboard asks the browser for the clipboard's text, or else its picture. */
export async function pasteClipboard(terminal: Target, id: string) {
  const [item] = await readClipboard();
  const text = item?.types.includes("text/plain") ? await (await item.getType("text/plain")).text() : "";
  const pictureType = item?.types.find((type) => type.startsWith("image/"));
  if (text) {
    terminal.paste(text);
  } else if (item && pictureType) {
    const name = `image.${pictureType.split(/[/+]/)[1]}`;
    await uploadFiles(terminal, id, [new File([await item.getType(pictureType)], name)]);
  } else {
    showToast("The clipboard has no text and no picture.");
  }
}

/** To a browser, Ctrl+Shift+V means "as plain text", so the event lacks a picture that is there. */
const pasteFiles = (terminal: Target, id: string, files: File[]) =>
  reportFailure(() => (files.length ? uploadFiles(terminal, id, files) : pasteClipboard(terminal, id)));

/** textsOfPaste stores the files of a paste that came before the connection, and gives what it would have typed. */
export async function textsOfPaste(id: string, text: string, files: File[]) {
  if (isTextMeant(text, files)) return [text];
  const texts: string[] = [];
  await pasteFiles({ paste: (each) => texts.push(each), focus() {} }, id, files);
  return texts;
}

export function acceptTransfers(terminal: Terminal, element: HTMLElement, id: string) {
  const upload = (files: File[]) => uploadFiles(terminal, id, files);

  function handlePaste(event: ClipboardEvent) {
    const files = [...(event.clipboardData?.files ?? [])];
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (isTextMeant(text, files)) return; // the terminal takes it
    event.stopPropagation();
    if (files.length) event.preventDefault(); // Chrome repeats a paste as plain text that was prevented
    void pasteFiles(terminal, id, files);
  }

  function handleDragOver(event: DragEvent) {
    const types = event.dataTransfer?.types ?? [];
    event.preventDefault();
    element.dataset.drop = types.includes("Files")
      ? "Drop to store the file and type its path"
      : "Drop to paste the text";
  }

  function handleDrop(event: DragEvent) {
    event.preventDefault();
    delete element.dataset.drop;
    const files = [...(event.dataTransfer?.files ?? [])];
    const text = event.dataTransfer?.getData("text/plain") || event.dataTransfer?.getData("text/uri-list");
    if (files.length) void upload(files);
    else if (text) terminal.paste(text);
    else showToast("Only text and files can be dropped here.");
    terminal.focus();
  }

  element.addEventListener("paste", handlePaste, { capture: true });
  element.addEventListener("dragover", handleDragOver);
  element.addEventListener("dragleave", () => delete element.dataset.drop);
  element.addEventListener("drop", handleDrop);
  currentTab.commands.push({ name: "Send a file and type its path", run: () => pickFiles({ multiple: true }, upload) });
}
