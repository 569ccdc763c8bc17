// A run's record: its state, findings, files, and log or transcript.
import { get, tabOf } from "../api";
import { h } from "../dom";
import { showRoom } from "../here";
import { button, tabLink } from "../widgets";
import { duration, moment } from "../words";
import type { Automation, Entry, Run } from "./model";
import { badge, folding } from "./view";

export function runBadge({ status, exitCode }: Run) {
  const kind = { running: "working", completed: "waiting", failed: "failed" }[status] ?? "exited";
  return badge(kind, status === "failed" && exitCode ? `failed with ${exitCode}` : status);
}

const log = (text = "") => h("pre", { className: "log", tabIndex: 0 }, text);

function entryOf({ type, text, thinking, name, input, summary }: Entry) {
  if (type === "tool") return folding("", [h("b", "", name), h("code", "path", input)], () => [log(text)]);
  if (type === "compaction") return folding("", ["The thread was compacted"], () => [log(summary)]);
  return h(
    "div",
    `bubble ${type === "user" ? "mine" : "theirs"}`,
    thinking && h("p", "muted", thinking),
    h("p", "", text),
  );
}

export const transcript = (entries: Entry[]) =>
  h("div", "thread", ...entries.map(entryOf), !entries.length && h("p", "muted", "Nothing has been said yet."));

export const changedFiles = ({ cwd }: Automation, { changedFiles: paths }: Run) =>
  paths.length > 0 &&
  h(
    "div",
    "row wrap",
    ...paths.map((path) => h("code", "tag", path)),
    button("Show the changes", () => showRoom("changes", cwd)),
  );

export async function runLog(automation: Automation, { runId }: Run) {
  const { runs } = (await get<{ automation: Automation }>(`/automations/${automation.id}`)).automation;
  const kept = runs.find((run) => run.runId === runId)?.log;
  if (!kept) return h("p", "muted", "It has left no log.");
  return typeof kept === "string" ? log(kept) : transcript(kept);
}

export function runRecord(automation: Automation, run: Run, open: boolean) {
  const { startedAt, finishedAt, sessionId, findings } = run;
  const summary = [
    runBadge(run),
    h("span", "", moment(startedAt ?? run.scheduledFor)),
    h("span", "tag", run.trigger),
    h("span", "spacer"),
    h("small", "", startedAt && finishedAt ? duration(finishedAt - startedAt) : ""),
  ];
  return folding(
    "run",
    summary,
    async () => [
      run.reason && h("p", "muted", run.reason),
      findings && h("p", "findings", findings),
      changedFiles(automation, run),
      run.status !== "running" && run.status !== "skipped" && (await runLog(automation, run)),
      sessionId && h("div", "row", tabLink(tabOf(sessionId), "button", "Open its session")),
    ],
    open,
  );
}
