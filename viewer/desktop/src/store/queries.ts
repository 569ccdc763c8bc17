// All that the page reads through the store, each with the events that change it.
import { get, request } from "../api";
import type { ServerEvent } from "../events";
import type { Query } from "./store";
import {
  type Automation,
  type Diff,
  type DiffSummary,
  type Epic,
  type Links,
  type Message,
  type Program,
  type Secret,
  type Session,
  type Trigger,
  needsPerson,
} from "./types";

const anyOf =
  (...types: string[]) =>
  (event: ServerEvent) =>
    types.includes(event.type);

async function loadSessions() {
  const { sessions } = await get<{ sessions: Session[] }>("/desktop/sessions");
  return sessions;
}

export const sessionsQuery: Query<Session[]> = {
  key: "sessions",
  load: loadSessions,
  isStaleAfter: anyOf("created", "exited", "updated", "inbox", "agent_state"),
};

/** The same, also following output and activity. */
export const liveSessionsQuery: Query<Session[]> = { ...sessionsQuery, key: "live sessions", pollMs: 1000 };

/** How many sessions need a person. Every terminal tab shows this, so it is loaded sparingly. */
export const waitingCountQuery: Query<number> = {
  key: "waiting count",
  load: async () => (await loadSessions()).filter(needsPerson).length,
  isStaleAfter(event, count) {
    if (event.type === "ready") return Boolean(event.password || count);
    return ["inbox", "exited", "agent_state"].includes(event.type);
  },
  pauseMs: 1000,
  onlyWhenVisible: true,
};

export const sessionQuery = (id: string): Query<Session> => ({
  key: `session ${id}`,
  load: () => get(`/desktop/sessions/${encodeURIComponent(id)}`),
  isStaleAfter: (event) => event.session === id,
  pauseMs: 250,
});

export const inboxQuery = (id: string): Query<{ messages: Message[] }> => ({
  key: `inbox ${id}`,
  load: () => get(`/sessions/${id}/inbox`, { all: "true" }),
  isStaleAfter: (event) => event.session === id && event.type === "inbox",
});

export const linksQuery = (id: string): Query<Links> => ({
  key: `links ${id}`,
  load: () => get(`/sessions/${id}/urls`),
  isStaleAfter: (event) => event.session === id && event.type === "updated",
});

export const automationsQuery: Query<{ automations: Automation[]; warnings?: string[] }> = {
  key: "automations",
  load: () => get("/automations", { logs: "false" }),
  isStaleAfter: anyOf("automations"),
  pollMs: 30_000, // the next times move on
};

/** The log of a run that has ended. */
export const runLogQuery = (automationId: string, runId: string) => ({
  key: `log ${runId}`,
  async load() {
    const { automation } = await get<{ automation: Automation }>(`/automations/${automationId}`);
    return automation.runs.find((run) => run.runId === runId)?.log ?? null;
  },
});

/** A schedule in words, with its next times. */
export const scheduleQuery = ({ schedule, timezone }: Partial<Trigger>): Query<{ words: string; next: number[] }> => ({
  key: `schedule ${JSON.stringify({ schedule, timezone })}`,
  load: () => request("POST", "/desktop/schedule", { schedule, timezone }),
});

export const modelsQuery: Query<{ models: { id: string; provider: string }[] }> = {
  key: "models",
  load: () => get("/agent-models"),
};

export const secretsQuery: Query<{ supported: boolean; secrets: Secret[] }> = {
  key: "secrets",
  load: () => get("/secrets"),
  isStaleAfter: anyOf("secrets"),
};

export const programsQuery: Query<{ processes: Program[] }> = {
  key: "programs",
  load: () => get("/processes"),
  isStaleAfter: anyOf("secrets"),
};

export const diffQuery = (params: { cwd: string; mode?: string; base?: string }): Query<Diff> => ({
  key: `diff ${JSON.stringify(params)}`,
  load: () => get("/git/diff", params),
  isStaleAfter: anyOf("command_end", "exited", "agent_state", "automations"),
  pauseMs: 1000,
});

export const diffSummaryQuery = ({ id, cwd }: Session): Query<DiffSummary> => ({
  key: `diff summary ${cwd}`,
  load: () => get("/git/diff-summary", { cwd }),
  isStaleAfter: (event) => event.session === id && event.type === "command_end",
  pauseMs: 2000,
  onlyWhenVisible: true,
});

export const epicsQuery: Query<{ epics: Epic[]; warnings?: string[] }> = {
  key: "epics",
  load: () => get("/epics"),
  isStaleAfter: anyOf("epics", "polled", "agent_state", "created", "exited"),
};

export const settingsQuery: Query<{ openRunTabs: boolean; graceSeconds: number | null }> = {
  key: "settings",
  async load() {
    const [{ openRunTabs }, { graceSeconds }] = await Promise.all([
      get<{ openRunTabs: boolean }>("/desktop/settings"),
      get<{ graceSeconds: number | null }>("/config"),
    ]);
    return { openRunTabs, graceSeconds };
  },
  isStaleAfter: anyOf("settings"),
};
