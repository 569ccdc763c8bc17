// localterm loads this plugin into each OpenCode that it spawns, and overwrites changes to it.
import { execFile } from "node:child_process";

/** The parts of OpenCode's events that are read here. */
interface Event {
  type: string;
  properties: {
    sessionID?: string;
    info?: { id: string; parentID?: string };
    status?: { type: string };
    error?: { name: string };
    part?: { type: string; sessionID: string; text?: string; time?: { end?: number } };
  };
}

function runHook(fields: object): Promise<void> {
  return new Promise((resolve) => {
    const { stdin } = execFile(process.env.LOCALTERM_HOOK_PROGRAM ?? "localterm", ["hook"], () => resolve());
    stdin?.on("error", () => {}).end(JSON.stringify(fields));
  });
}

export async function Localterm() {
  const subagents = new Set<string>();
  const turns = new Map<string, { ending: string; answer: string }>(); // those under way, by their session
  let lastHook = Promise.resolve();

  function tellHost(event: string, session: string, answer = ""): void {
    const fields = { hook_event_name: event, session_id: session, last_assistant_message: answer };
    lastHook = lastHook.then(() => runHook(fields)); // one at a time, so that they arrive in order
  }

  async function follow({ event: { type, properties } }: { event: Event }): Promise<void> {
    const { info, status, error, part } = properties;
    if ((type === "session.created" || type === "session.updated") && info?.parentID) subagents.add(info.id);
    const session = properties.sessionID ?? part?.sessionID;
    if (!session || subagents.has(session)) return;

    const turn = turns.get(session);
    if (!turn) {
      if (type !== "session.status" || status?.type !== "busy") return;
      turns.set(session, { ending: "Stop", answer: "" });
      tellHost("UserPromptSubmit", session);
    } else if (type === "message.part.updated" && part?.type === "text" && part.time?.end) {
      turn.answer = part.text ?? "";
      turn.ending = "Stop"; // it has got over any error
    } else if (type === "session.error") {
      turn.ending = error?.name === "MessageAbortedError" ? "Interrupt" : "StopFailure";
    } else if (type === "session.status" && status?.type === "idle") {
      turns.delete(session);
      tellHost(turn.ending, session, turn.answer);
    }
  }

  return { event: follow };
}
