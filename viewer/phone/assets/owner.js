// What a session's page adds for its owner: the way back to the list, and Revive.
import { byId, onTap, typed } from "./dom.js";
import { post, whyFailed } from "./outbox.js";

const REVIVE_MS = 30_000;

/**
 * @param {() => Session | undefined} session
 * @param {(problem: string) => void} tell
 */
export async function setUpOwner(session, tell) {
  const revive = typed("revive", HTMLButtonElement);
  onTap(revive, async () => {
    revive.disabled = true;
    try {
      await post(`/api/sessions/${session()?.id}/revive`, {}, REVIVE_MS);
    } catch (error) {
      tell(`Not revived: ${whyFailed(error)}.`);
    }
    revive.disabled = false;
  });
  const reply = await fetch("/api/health").catch(() => undefined); // which only the owner gets
  byId("back").hidden = !reply?.ok;
  revive.hidden = !reply?.ok;
}
