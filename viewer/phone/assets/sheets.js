// The two sheets that rise from the bottom: display settings, and the question before a kill.
import { byId, sheet, typed } from "./dom.js";
import { post, Refusal } from "./outbox.js";
import { recall, remember, setTheme, theme } from "./settings.js";
import { setLook } from "./terminal.js";

const KILL_MS = 20_000;

export function setUpDisplay() {
  const size = typed("size", HTMLInputElement);
  const fit = typed("fit", HTMLInputElement);
  const appearance = typed("theme", HTMLSelectElement);
  size.value = recall("size") ?? "13";
  fit.checked = recall("fit") !== "false";
  appearance.value = theme;

  function apply() {
    setTheme(appearance.value);
    setLook(size.valueAsNumber, fit.checked);
  }
  sheet("display", "open-display").addEventListener("input", () => {
    remember("size", size.value);
    remember("fit", String(fit.checked));
    remember("theme", appearance.value);
    apply();
  });
  apply();
}

/** @param {() => Session | undefined} session */
export function setUpKill(session) {
  const dialog = sheet("confirm-kill", "kill");
  const button = typed("really-kill", HTMLButtonElement);
  byId("kill").addEventListener("click", () => {
    byId("kill-heading").textContent = `Kill ${session()?.name}?`;
    byId("kill-text").textContent = `This ends “${session()?.command}” and everything it started.`;
  });
  button.addEventListener("click", async () => {
    button.disabled = true;
    try {
      await post(location.pathname.replace("/view/", "/kill/"), undefined, KILL_MS);
      dialog.close();
    } catch (error) {
      byId("kill-text").textContent =
        error instanceof Refusal
          ? `Not killed: ${error.message}.`
          : "No answer, so it may still be running. Try again.";
    } finally {
      button.disabled = false;
    }
  });
}
