// The shapes of automations and secrets, and the calls that several views share.
import { call, get } from "../api";

export interface Clock {
  hour: number;
  minute: number;
}
export interface Schedule extends Partial<Clock> {
  kind: string;
  preset?: string;
  daysOfWeek?: number[];
  daysOfMonth?: number[];
  step?: number;
  times?: Clock[];
  expression?: string;
}

export interface Trigger {
  kind: string;
  schedule?: Schedule;
  timezone?: string;
  catchUp?: boolean;
  recursive?: boolean;
  filter?: string;
  ignore?: string[];
  events?: string[];
  share?: string;
  id?: string;
}

export interface Harness {
  kind: string;
  extensions?: boolean;
  skills?: boolean;
  contextFiles?: boolean;
  command?: string;
  compactCommand?: string;
}

export interface Runner {
  kind: string;
  command?: string;
  prompt?: string;
  sessionMode?: string;
  model?: string;
  thinking?: string;
  harness?: Harness;
  session?: string;
  text?: string;
  deliver?: string;
}

export interface Entry {
  type: string;
  text?: string;
  thinking?: string;
  name?: string;
  input?: string;
  summary?: string;
}

export interface Run {
  runId: string;
  trigger: string;
  scheduledFor: number;
  startedAt: number | null;
  finishedAt: number | null;
  status: string;
  exitCode: number | null;
  unread: boolean;
  sessionId?: string;
  reason?: string;
  log: string | Entry[] | null;
  findings: string | null;
  changedFiles: string[];
}

export interface Automation {
  id: string;
  name: string;
  cwd: string;
  trigger: Trigger;
  runner: Runner;
  enabled: boolean;
  limit: { kind: string; max?: number };
  closeOnFinish: boolean;
  requestedSecrets: string[];
  overlap: string;
  notify: string;
  timeoutMs: number | null;
  runCount: number;
  lifecycle: string;
  runs: Run[];
  nextRuns: number[];
  problem: string | null;
}

export interface Secret {
  name: string;
  envVar: string;
  hasValue: boolean;
}

export const listAutomations = () =>
  get<{ automations: Automation[]; warnings?: string[] }>("/automations", { logs: "false" });
export const runNow = (id: string) => call("POST", `/automations/${id}/run`);
export const listSecrets = () => get<{ supported: boolean; secrets: Secret[] }>("/secrets");
export const explain = ({ schedule, timezone }: Partial<Trigger>) =>
  call<{ words: string; next: number[] }>("POST", "/desktop/schedule", { schedule, timezone });
