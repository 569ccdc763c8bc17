// The shapes of the supervisor's replies.

export interface Session {
  id: string;
  title: string;
  command: string;
  foreground: string;
  cwd: string;
  kind: "password" | "question" | "waiting" | "working" | "failed" | "exited";
  words: string;
  question?: string;
  running: boolean;
  pinned: boolean;
  lan: boolean;
  tunnel: boolean;
  clients: number;
  owner?: string;
  startedAt: number;
  activeAt: number;
}

export const needsPerson = (session: Session) => session.kind === "password" || session.kind === "question";

export interface Message {
  id: string;
  ts: number;
  text: string;
  source: string;
  deliveredAt: number | null;
  reply?: string;
  repliedAt?: number;
  earlierReplies?: { text: string; ts: number }[];
  seenAt?: number;
}

export interface Links {
  surfaces: { name: string; view_url: string; watch_url: string }[];
  shared_until?: number;
  warnings?: string[];
}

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

export interface TranscriptEntry {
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
  log: string | TranscriptEntry[] | null;
  findings: string | null;
  changedFiles: string[];
  baseCommit?: string;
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

/** A program that gets secrets when it is run in a session. */
export interface Program {
  name: string;
  requestedSecrets: string[];
}

export interface ChangedFile {
  path: string;
  oldPath: string | null;
  status: string;
  additions: number;
  deletions: number;
  binary: boolean;
  patch: string | null;
  patchOmitted: boolean;
  /** git's modes. An ordinary file whose mode stays has none. */
  oldMode?: string;
  newMode?: string;
}

export interface Diff {
  isRepo: boolean;
  files: ChangedFile[];
  omittedFiles?: number;
  /** The branch that was compared with. */
  base?: string;
}

export interface DiffSummary {
  isRepo: boolean;
  files: number;
  additions: number;
  deletions: number;
  branch: string | null;
}

export interface EpicMember {
  key: string;
  task: string | null;
  title: string;
  url?: string;
  session_id?: string;
  question?: string;
  wave: number;
  status:
    | "Done"
    | "Failed"
    | "Asking"
    | "InProgress"
    | "ReviewBlocked"
    | "Mergeable"
    | "PrOpen"
    | "Claimed"
    | "Blocked"
    | "Ready";
  blockers: { kind: string; reason: string; owner: string; since: number; holds: number }[];
}

export interface Epic {
  key: string;
  name: string;
  members: EpicMember[];
  coordinators: EpicMember[];
  done: number;
  total: number;
  ready: number;
  critical_path: string[];
}
