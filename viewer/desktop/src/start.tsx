// Finds or makes the session that the page's address asks for.
import { get, hasErrorCode, request } from "./api";
import { forgetEarlyKeys } from "./early-keys/replay";
import { expandHome } from "./format";
import { loadStored } from "./storage";
import { sessionQuery, sessionsQuery } from "./store/queries";
import { openDialog } from "./ui/dialogs";
import { FormDialog } from "./ui/form-dialog";
import { Log } from "./ui/parts";
import { showToast } from "./ui/toast";

interface ShellOptions {
  cwd?: string;
  shell?: string;
  command?: string;
}

function cellsThatFit(space: number, cellSize: number) {
  const count = Math.floor(space / cellSize) || 80;
  return Math.max(2, Math.min(1000, count));
}

/** estimateSize lets the shell start while the terminal is still loading. */
function estimateSize() {
  const cell = loadStored("cell", { width: 8.4, height: 21, spareWidth: 34, spareHeight: 44 });
  return {
    cols: cellsThatFit(innerWidth - cell.spareWidth, cell.width),
    rows: cellsThatFit(innerHeight - cell.spareHeight, cell.height),
  };
}

function refusedOption(error: unknown) {
  if (hasErrorCode(error, "invalid_cwd")) return "cwd";
  if (hasErrorCode(error, "invalid_shell")) return "shell";
  return undefined;
}

async function startShell(options: ShellOptions): Promise<string> {
  try {
    const body = { ...options, ...estimateSize(), pinned: false };
    const { session } = await request<{ session: { id: string } }>("POST", "/sessions", body);
    return session.id;
  } catch (error) {
    if (options.command) throw error; // a command runs where the person has agreed to, or not at all
    const refused = refusedOption(error);
    if (!refused || !options[refused]) throw error;
    showToast(`${options[refused]} cannot be used, so the default is.`, { lifeMs: 8000 });
    return startShell({ ...options, [refused]: undefined });
  }
}

/** revealHidden spells out characters, and shortens gaps, that would hide or reorder a part of a command. */
const revealHidden = (text: string) =>
  text
    .replace(/[^\P{C}\n]|[^\P{Z} ]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`)
    .replace(/\n{3,}/g, "\n\n")
    .replace(/ {9,}/g, " … ");

/** startIfConfirmed resolves to the session's id, or to nothing if the person declines. */
function startIfConfirmed(options: ShellOptions) {
  const { cwd = "~", shell, command } = options;
  const where = shell ? `In ${cwd}, with ${shell}` : `In ${cwd}`;
  return new Promise<string | undefined>((resolve) => {
    const start = async () => resolve(await startShell(options));
    openDialog(
      <FormDialog title="Run this command?" verb="Run" isRisky onSubmit={start} onCancel={() => resolve(undefined)}>
        <p>The link that opened this tab asks to run this. Go on only if you trust it.</p>
        <Log text={revealHidden(command ?? shell ?? "")} />
        <p class="muted">{revealHidden(where)}</p>
      </FormDialog>,
    );
  });
}

async function isKnownShell(shell: string) {
  const { shells } = await get<{ shells: string[] }>("/config");
  return shells.includes(shell);
}

async function startFromLink(options: ShellOptions) {
  const needsConsent = options.command || (options.shell && !(await isKnownShell(options.shell)));
  if (!needsConsent) return startShell(options);
  const id = await startIfConfirmed(options);
  return id ?? startShell({});
}

export async function findSession(query: URLSearchParams): Promise<string> {
  const param = (name: string) => query.get(name) || undefined;
  const sid = param("sid");
  const run = param("run");
  if (sid) {
    try {
      return (await sessionQuery(sid).load()).id;
    } catch (error) {
      if (!hasErrorCode(error, "not_found")) throw error;
    }
    forgetEarlyKeys();
    showToast("That session is gone, so this is a new shell.");
  } else if (run) {
    const sessions = await sessionsQuery.load();
    const found = sessions.find(({ owner }) => owner?.endsWith(`:${run}`));
    if (found) return found.id;
    forgetEarlyKeys();
    history.replaceState(history.state, "", `/${location.hash}`); // it is no longer that run's tab
    showToast("That run’s session is gone, so this is a new shell.");
  }
  const cwd = param("cwd");
  return startFromLink({ cwd: cwd && expandHome(cwd), shell: param("shell"), command: param("cmd") });
}
