// A chosen or pasted file is stored with the session, and its path is typed.
import { byId, onTap, say, typed } from "./dom.js";

const MAX_MIB = 64;

/** @param {File} file */
async function store(file) {
  if (file.size > MAX_MIB << 20) throw new Error(`it is over the limit of ${MAX_MIB} MiB`);
  const reply = await fetch(`${location.pathname}/upload?name=${encodeURIComponent(file.name)}`, {
    method: "POST",
    body: file,
  });
  const answer = await reply.json();
  if (!reply.ok) throw new Error(answer.message);
  return answer.quoted;
}

/** @param {(text: string) => void} insert */
export function setUpUpload(insert) {
  const picker = typed("file", HTMLInputElement);
  const progress = byId("uploading");

  /** @param {File[]} files */
  async function send(files) {
    try {
      for (const file of files) {
        say(progress, `Sending ${file.name}…`);
        insert(`${await store(file)} `);
      }
      say(progress, "");
    } catch (error) {
      say(progress, `The file was not sent: ${error instanceof Error ? error.message : error}.`);
    }
  }

  onTap(byId("attach"), () => picker.click());
  onTap(progress, () => say(progress, ""));
  picker.addEventListener("change", () => {
    void send(Array.from(picker.files ?? []));
    picker.value = "";
  });
  byId("line").addEventListener("paste", (event) => {
    if (!event.clipboardData?.files.length) return;
    event.preventDefault();
    void send(Array.from(event.clipboardData.files));
  });
}
