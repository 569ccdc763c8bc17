// The sheet on which the owner starts a shell, a recent command or an agent.
import { byId, make, say, sheet, typed } from "./dom.js";
import { post, whyFailed } from "./outbox.js";

const START_MS = 30_000;
const OTHER = "";

const url = `/sessions/new${location.search}`;
const folders = typed("folders", HTMLSelectElement);
const otherFolder = typed("other-folder", HTMLInputElement);
const programs = typed("programs", HTMLFieldSetElement);
const problem = byId("start-problem");

/** @param {Startable} program */
function startButton({ label, ...what }) {
  const button = make("button", "button", make("span", "", label));
  button.type = "button";
  button.classList.toggle("command", "like" in what);
  button.addEventListener("click", async () => {
    programs.disabled = true;
    try {
      const { path } = await post(url, { ...what, cwd: folders.value || otherFolder.value.trim() }, START_MS);
      dialog.close();
      location.assign(path);
    } catch (error) {
      say(problem, `Not started: ${whyFailed(error)}.`);
    }
    programs.disabled = false;
  });
  return button;
}

async function load() {
  say(problem, "");
  try {
    const reply = await fetch(url);
    /** @type {{folders: string[], programs: Startable[]}} */
    const recent = await reply.json();
    folders.replaceChildren(
      ...recent.folders.map((folder) => new Option(folder, folder)),
      new Option("Another…", OTHER),
    );
    otherFolder.hidden = true;
    programs.replaceChildren(...recent.programs.map(startButton));
  } catch {
    say(problem, "The recent folders and commands could not be loaded.");
  }
}

const dialog = sheet("start", "new");
byId("new").addEventListener("click", load);
byId("new").hidden = false; // now that it works
folders.addEventListener("change", () => {
  otherFolder.hidden = folders.value !== OTHER;
  otherFolder.focus();
});
otherFolder.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault()); // which would close the sheet
