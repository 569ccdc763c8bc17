import { call, get, openTab } from "../api";
import { type Child, fill, h, icon } from "../dom";
import { button, confirmRisk, copy, iconButton, sheet, toast } from "../widgets";
import { moment, relative, shortPath } from "../words";
import { editAutomation } from "./automation-form";
import { type Automation, type Entry, type Trigger, explain, listAutomations, runNow } from "./model";
import { runBadge, runRecord, transcript } from "./runs";
import { type View, badge, empty, every, keepFresh, kept } from "./view";

const scheduleWords = new Map<string, Promise<string>>();

function triggerWords(trigger: Trigger) {
  const { kind, filter, events, timezone } = trigger;
  if (kind === "watch") return `when ${filter ?? "a file"} changes`;
  if (kind === "event") return `on ${events?.join(", ")}`;
  if (kind === "webhook") return "when its webhook is called";
  const key = JSON.stringify(trigger);
  const words =
    scheduleWords.get(key) ??
    explain(trigger).then(
      (reply) => reply.words + (timezone ? ` (${timezone})` : ""),
      () => "on a schedule",
    );
  scheduleWords.set(key, words);
  return words;
}

type Shown = Automation & { words: string };

async function load() {
  const { automations, warnings = [] } = await listAutomations();
  return {
    warnings,
    automations: await Promise.all(
      automations.map(async (a): Promise<Shown> => Object.assign(a, { words: await triggerWords(a.trigger) })),
    ),
  };
}

function standing({ lifecycle, enabled, problem, runs: [last] }: Automation) {
  if (last?.status === "running") return runBadge(last);
  if (problem) return badge("failed", "cannot fire");
  if (lifecycle === "finished" || !enabled) return badge("exited", enabled ? "finished" : "paused");
  return last ? runBadge(last) : badge("exited", "not run yet");
}

function nextTimes({ nextRuns: [first, ...later] }: Automation) {
  if (!first) return undefined;
  return h(
    "span",
    "",
    `${moment(first)} (${relative(first)})`,
    h("span", "muted", later.map((time) => ` · ${moment(time)}`).join("")),
  );
}

function factsOf(a: Shown) {
  const { runner, trigger } = a;
  const webhook = `${location.origin}/api/webhooks/${trigger.id}`;
  const facts: Record<string, Child> = {
    When: a.words,
    Next: nextTimes(a),
    Webhook:
      trigger.id &&
      h(
        "span",
        "row",
        h("code", "", `POST ${webhook}`),
        button("Copy", () => copy(webhook)),
      ),
    Folder: h("code", "", shortPath(a.cwd)),
    Session: runner.session,
    [runner.kind === "agent" ? "Prompt" : "Runs"]: h("code", "", runner.command ?? runner.prompt ?? runner.text),
    Model: runner.model,
    Secrets: a.requestedSecrets.join(", "),
    Limit: a.limit.max !== undefined && `${a.runCount} of ${a.limit.max} runs`,
  };
  return h(
    "dl",
    "",
    ...Object.entries(facts).flatMap(([name, value]) => (value ? [h("dt", "", name), h("dd", "", value)] : [])),
  );
}

function threadTools({ id, name }: Automation) {
  const path = `/automations/${id}`;
  return h(
    "div",
    "row wrap",
    button("Read the thread", async () =>
      sheet(name, "wide", h("div", "stack", transcript((await get<{ entries: Entry[] }>(`${path}/session`)).entries))),
    ),
    button("Continue it in a tab", async () => openTab((await get<{ url: string }>(`${path}/agent-session-url`)).url)),
    button("Compact it", () => call("POST", `${path}/compact`).then(() => toast("The thread is compacted."))),
    button("Clear it", () =>
      confirmRisk("Clear the thread?", "Clear", "The agent forgets all earlier runs.", () =>
        call("POST", `${path}/clear-thread`),
      ),
    ),
  );
}

function toolsOf(a: Automation) {
  const path = `/automations/${a.id}`;
  return [
    button("Run now", () => runNow(a.id), "primary"),
    button("Edit", () => editAutomation(a)),
    a.lifecycle === "finished"
      ? button("Start again", () => call("POST", `${path}/reset`))
      : button(a.enabled ? "Pause" : "Resume", () => call("PATCH", path, { enabled: !a.enabled })),
    iconButton("remove", "Delete", () =>
      confirmRisk(`Delete ${a.name}?`, "Delete", "Its history goes with it. A run under way goes on.", () =>
        call("DELETE", path),
      ),
    ),
  ];
}

export function automationsView(view: View) {
  const [list, detail, notes] = [h("div", "list"), h("div", "detail stack"), h("div")];
  const split = h("div", { className: "split", hidden: true }, list, detail);
  const records = kept<HTMLDetailsElement>();
  let all: Shown[] = [];
  let chosen = view.subject;
  function choose(id = chosen) {
    chosen = id;
    show();
  }
  const create = () => button([icon("plus"), "New automation"], async () => choose(await editAutomation()), "primary");
  view.tools.append(create());
  view.body.append(notes, split);

  function show() {
    const a = all.find(({ id }) => id === chosen) ?? all[0];
    split.hidden = !a;
    fill(
      list,
      ...all.map((each) =>
        h(
          "button",
          { className: "item", ariaCurrent: String(each === a), "data-key": each.id, onclick: () => choose(each.id) },
          h("b", "", each.name),
          h("small", "", each.words),
          standing(each),
        ),
      ),
    );
    if (!a) return;
    const clear = () =>
      confirmRisk(
        "Clear the history?",
        "Clear",
        "The records and logs of its runs are deleted. Runs under way and unread findings stay.",
        () => call("POST", `/automations/${a.id}/clear-history`),
      );
    fill(
      detail,
      h("div", "row", h("h3", "", a.name), h("span", "spacer"), ...toolsOf(a)),
      a.problem && h("p", "problem", a.problem),
      factsOf(a),
      a.runner.sessionMode === "thread" && threadTools(a),
      h("div", "row", h("h2", "", "History"), h("span", "spacer"), a.runs.length > 0 && button("Clear", clear, "bare")),
      a.runs.length
        ? h(
            "div",
            "records",
            ...a.runs.map((run, i) => records(run.runId, run, (old) => runRecord(a, run, old?.open ?? i === 0))),
          )
        : h("p", "muted", "It has not run yet."),
    );
  }
  const refresh = keepFresh(
    view,
    load,
    ({ automations, warnings }) => {
      all = automations;
      fill(
        notes,
        ...warnings.map((warning) => h("p", "problem", warning)),
        !all.length &&
          empty(
            "automations",
            "No automations",
            "Run a command or an agent on a schedule, when files change, on a git event or from a webhook.",
            create(),
          ),
      );
      show();
    },
    ({ type }) => type === "automations",
  );
  every(view, 30_000, refresh);
}
