// Finds or makes the session that the page's address asks for.
import { call, failedWith, getSession, listSessions } from "./api";
import { h } from "./dom";
import { recall } from "./preferences";
import { ask, toast } from "./widgets";
import { longPath } from "./words";

/** likelySize lets the shell start while the terminal is still loading. */
function likelySize() {
  const cell = recall("cell", { width: 8.4, height: 21, spareWidth: 34, spareHeight: 44 });
  const fit = (room: number, size: number) => Math.max(2, Math.min(1000, Math.floor(room / size) || 80));
  return {
    cols: fit(innerWidth - cell.spareWidth, cell.width),
    rows: fit(innerHeight - cell.spareHeight, cell.height),
  };
}

export async function newShell(wanted: { cwd?: string; shell?: string; command?: string }): Promise<string> {
  try {
    return (await call<{ session: { id: string } }>("POST", "/sessions", { ...wanted, ...likelySize(), pinned: false }))
      .session.id;
  } catch (error) {
    const bad = failedWith(error, "invalid_cwd") ? "cwd" : failedWith(error, "invalid_shell") ? "shell" : undefined;
    if (!bad || !wanted[bad] || wanted.command) throw error; // a command runs where the person has agreed to, or not at all
    toast(`${wanted[bad]} cannot be used, so the default is.`, { lifeMs: 8000 });
    return newShell({ ...wanted, [bad]: undefined });
  }
}

/** Characters that would hide or reorder a part of the command are spelled out. */
const spelledOut = (text: string) =>
  text
    .replace(/[^\P{C}\n]|[^\P{Z} ]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`)
    .replace(/\n{3,}/g, "\n\n")
    .replace(/ {9,}/g, " … ");

async function fromLink(cwd?: string, shell?: string, command?: string) {
  const isKnown = !shell || (await call<{ shells: string[] }>("GET", "/config")).shells.includes(shell);
  if (!command && isKnown) return newShell({ cwd, shell });
  let id = "";
  const content = [
    h("p", "", "The link that opened this tab asks to run this. Go on only if you trust it."),
    h("pre", { className: "log", tabIndex: 0 }, spelledOut(command ?? shell ?? "")),
    h("p", "muted", spelledOut(`In ${cwd ?? "~"}${shell ? `, with ${shell}` : ""}`)),
  ];
  await ask("Run this command?", "Run", content, async () => (id = await newShell({ cwd, shell, command })), "risky");
  return id || newShell({});
}

export async function findSession(query: URLSearchParams): Promise<string> {
  const [sid, run, cwd, shell, command] = ["sid", "run", "cwd", "shell", "cmd"].map(
    (name) => query.get(name) || undefined,
  );
  if (sid) {
    const found = await getSession(sid).catch((error) => {
      if (!failedWith(error, "not_found")) throw error;
    });
    if (found) return found.id;
    toast("That session is gone, so this is a new shell.");
  } else if (run) {
    const found = (await listSessions()).find(({ owner }) => owner?.endsWith(`:${run}`));
    if (found) return found.id;
    toast("That run’s session is gone, so this is a new shell.");
  }
  return fromLink(cwd && longPath(cwd), shell, command);
}
