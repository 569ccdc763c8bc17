import { get, tabOf } from "../api";
import { type Child, fill, h } from "../dom";
import { tabLink } from "../widgets";
import { counted, relative } from "../words";
import { type View, badge, empty, keepFresh } from "./view";

interface Member {
  key: string;
  task: string | null;
  title: string;
  url?: string;
  session_id?: string;
  question?: string;
  wave: number;
  status: keyof typeof looks;
  blockers: { kind: string; reason: string; owner: string; since: number; holds: number }[];
}

interface Epic {
  key: string;
  name: string;
  members: Member[];
  coordinators: Member[];
  done: number;
  total: number;
  ready: number;
  critical_path: string[];
}

/** Each status, as the kind of its dot and its words. */
const looks = {
  Done: ["waiting", "Done"],
  Failed: ["failed", "Failed"],
  Asking: ["question", "Needs an answer"],
  InProgress: ["working", "In progress"],
  ReviewBlocked: ["question", "Changes requested"],
  Mergeable: ["waiting", "Can be merged"],
  PrOpen: ["working", "Pull request open"],
  Claimed: ["working", "Claimed elsewhere"],
  Blocked: ["exited", "Blocked"],
  Ready: ["waiting", "Ready"],
} as const;

/** So many of a wave, and so many waves, are drawn. Those that are done give way first. */
const most = 60;

const nameOf = (member: Member) => member.task ?? member.key;

function titleOf(member: Member) {
  const href = member.session_id ? tabOf(member.session_id) : member.url?.match(/^https?:\/\/.*/)?.[0];
  const title = h("b", "", member.title || nameOf(member));
  return href ? tabLink(href, "", title) : title;
}

/** callsOf is what a member wants of a person. */
function callsOf(member: Member) {
  const calls = member.blockers
    .filter(({ owner }) => owner === "operator")
    .map(({ kind, reason, since, holds }) => ({
      words: reason,
      detail: [kind, since && relative(since), holds && `holds up ${counted(holds, "task")}`]
        .filter(Boolean)
        .join(" · "),
    }));
  if (member.status === "Asking")
    calls.unshift({ words: member.question ?? "Its agent has stopped, and waits for you.", detail: "" });
  if (member.status === "Failed") calls.unshift({ words: "Its agent has exited with an error.", detail: "" });
  if (member.status === "Mergeable" && !member.blockers.length)
    calls.unshift({ words: "Its pull request can be merged.", detail: "" });
  return calls.map(({ words, detail }) =>
    h("li", "", h("div", "row", titleOf(member), h("small", "", detail)), h("p", "question", words)),
  );
}

function card(member: Member, epic: Epic, names: Map<string, string>) {
  const waits = member.blockers
    .filter(({ kind }) => kind === "dependency" || kind === "external")
    .filter(({ owner }) => owner !== "operator");
  const [kind, words] = looks[member.status];
  return h(
    "article",
    { className: "member", ariaLabel: nameOf(member), "data-status": member.status },
    titleOf(member),
    h(
      "small",
      "",
      nameOf(member),
      epic.critical_path.length > 1 && epic.critical_path.includes(member.key) && " · critical path",
    ),
    badge(kind, words),
    waits.length > 0 && h("small", "", `Waits for ${waits.map(({ owner }) => names.get(owner) ?? owner).join(", ")}`),
  );
}

function clipped<T>(items: T[], isDone: (item: T) => boolean, noun: string, draw: (item: T) => Child): Child[] {
  const shown = new Set(items.toSorted((a, b) => Number(isDone(a)) - Number(isDone(b))).slice(0, most));
  return [
    ...items.filter((item) => shown.has(item)).map(draw),
    items.length > most && h("small", "", `and ${counted(items.length - most, noun)}`),
  ];
}

const isDone = (member: Member) => member.status === "Done";

function section(epic: Epic) {
  const names = new Map(epic.members.map((member) => [member.key, nameOf(member)]));
  const calls = [...epic.coordinators, ...epic.members].flatMap(callsOf);
  const waves: Member[][] = [];
  for (const member of epic.members) (waves[member.wave] ??= []).push(member);
  const column = (wave: Member[]) =>
    h(
      "section",
      "wave",
      h("h3", "", `Wave ${wave[0]?.wave}`),
      ...clipped(wave, isDone, "more task", (member) => card(member, epic, names)),
    );
  return h(
    "section",
    { className: "epic stack", ariaLabel: epic.name, "data-epic": epic.key },
    h(
      "div",
      "row",
      h("h2", "", epic.name),
      h("progress", { max: epic.total || 1, value: epic.done, ariaLabel: "Done" }),
      h("small", "", `${epic.done} of ${epic.total} done`, epic.ready > 0 && ` · ${epic.ready} ready`),
      h("span", "spacer"),
      ...epic.coordinators.map((coordinator) => h("div", "row", h("small", "", "Coordinator"), titleOf(coordinator))),
    ),
    calls.length > 0 &&
      h(
        "section",
        { className: "panel calls", ariaLabel: "Needs you" },
        h("h3", "", "Needs you"),
        h("ul", "", ...calls.slice(0, most)),
      ),
    epic.total
      ? h("div", "waves", ...clipped(waves, (wave) => wave.every(isDone), "more wave", column))
      : h("small", "", "It has no tasks yet."),
  );
}

export function epicsView(view: View) {
  const list = h("div", "stack");
  view.body.append(list);
  const scrollers = () =>
    new Map(
      [...list.querySelectorAll<HTMLElement>(".epic")].map((epic) => [epic.dataset.epic, epic.querySelector(".waves")]),
    );
  keepFresh(
    view,
    () => get<{ epics: Epic[]; warnings?: string[] }>("/epics"),
    ({ epics, warnings = [] }) => {
      const places = [...scrollers()].map(([key, waves]) => [key, waves?.scrollLeft ?? 0] as const);
      fill(
        list,
        ...warnings.map((warning) => h("p", "problem", warning)),
        ...epics.map(section),
        !epics.length &&
          empty(
            "epics",
            "No epics yet",
            "An epic shows its tasks in the order in which they can start, and who works on each. Make one with: localterm epic add KEY --anchor TASK",
          ),
      );
      for (const [key, left] of places) scrollers().get(key)?.scrollTo({ left });
    },
    ({ type }) => ["epics", "polled", "agent_state", "created", "exited"].includes(type),
  );
}
