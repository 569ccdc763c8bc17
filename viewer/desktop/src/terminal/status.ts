// The bar below the terminal, the tab's title and its icon.
import type { Terminal } from "@xterm/xterm";
import { get, getSession, listSessions, needsPerson } from "../api";
import { fill, h, icon } from "../dom";
import { onEvent, paced } from "../events";
import { here, showRoom, togglePalette } from "../here";
import { chord } from "../keys";
import { preferences } from "../preferences";
import { button, iconButton } from "../widgets";
import { counted, shortPath } from "../words";
import { showMark } from "./favicon";

interface GitSummary {
  isRepo: boolean;
  files: number;
  additions: number;
  deletions: number;
  branch: string | null;
}

const AGENT_NEWS: Partial<Record<string, string>> = {
  blocked: "The agent waits for an answer.",
  done: "The agent is done.",
  error: "The agent's turn has failed.",
};

const isWatched = () => !document.hidden && document.hasFocus();

function gitButton(id: string) {
  const element = Object.assign(
    button("", () => showRoom("changes"), "bare"),
    { hidden: true, title: "Show the changes" },
  );
  const refresh = paced(async () => {
    if (document.hidden || !here.session) return;
    const git = await get<GitSummary>("/git/diff-summary", { cwd: here.session.cwd }).catch(() => undefined);
    element.hidden = !git?.isRepo;
    fill(
      element,
      git?.branch ?? "detached",
      git &&
        git.files > 0 &&
        h("span", "", h("span", "added", `+${git.additions}`), " ", h("span", "deleted", `−${git.deletions}`)),
    );
  }, 2000);
  onEvent(({ type, session }) => session === id && type === "command_end" && refresh());
  document.addEventListener("visibilitychange", refresh);
  return { element, refresh };
}

function waitingButton() {
  const element = Object.assign(
    button("", () => showRoom("sessions"), "bare calling"),
    { hidden: true },
  );
  const refresh = paced(async () => {
    if (document.hidden) return;
    const count = (await listSessions()).filter(needsPerson).length;
    element.hidden = !count;
    element.textContent = `${counted(count, "session")} ${count === 1 ? "needs" : "need"} you`;
  }, 1000);
  onEvent(
    ({ type, password }) =>
      (["reset", "inbox", "exited", "agent_state"].includes(type) ||
        (type === "ready" && (password || !element.hidden))) &&
      refresh(),
  );
  document.addEventListener("visibilitychange", refresh);
  refresh();
  return element;
}

function alertDesktop(id: string, body: string) {
  if (!preferences.alerts || !("Notification" in window) || Notification.permission !== "granted") return;
  new Notification(document.title, { body, tag: id }).addEventListener("click", () => window.focus());
}

export function statusBar(id: string, terminal: Terminal, find: () => void) {
  const state = h("span", { className: "state", role: "img" });
  const [title, cwd] = [h("span", "title"), h("span", "muted path")];
  const git = gitButton(id);
  let unseen = false;

  function show() {
    const { session } = here;
    if (!session) return;
    document.title = title.textContent = session.title;
    cwd.textContent = shortPath(session.cwd) === session.title ? "" : shortPath(session.cwd);
    state.dataset.kind = session.kind;
    state.ariaLabel = state.title = session.words;
    showMark(
      !session.running
        ? "ended"
        : unseen || needsPerson(session)
          ? "attention"
          : session.kind === "working"
            ? "busy"
            : "idle",
    );
  }
  function callAttention() {
    unseen = !isWatched();
    show();
  }
  let recheck = 0;
  const refresh = paced(async () => {
    const before = here.session;
    here.session = await getSession(id);
    if (here.session.cwd !== before?.cwd) git.refresh();
    if (before?.kind === "working" && here.session.kind !== "working") unseen = !isWatched();
    show();
    clearTimeout(recheck); // a program that falls silent gives no event
    if (here.session.kind === "working") recheck = setTimeout(refresh, 2000);
  }, 250);

  onEvent(({ type, session, text, agent }) => {
    if (session === id || type === "reset") refresh();
    const news = type === "notification" ? (text ?? "") : AGENT_NEWS[agent?.state ?? ""];
    if (session !== id || news === undefined || isWatched()) return;
    callAttention();
    alertDesktop(id, agent?.question ?? news);
  });
  const noticeWork = paced(async () => here.session?.kind === "working" || refresh(), 2000);
  terminal.onWriteParsed(noticeWork);
  refresh();
  terminal.onBell(callAttention);
  addEventListener("focus", () => {
    unseen = false;
    show();
  });

  return h(
    "footer",
    "status",
    state,
    title,
    cwd,
    git.element,
    h("span", "spacer"),
    waitingButton(),
    iconButton("search", `Find (${chord("F")})`, find),
    button(["Commands", h("kbd", "", chord("K"))], togglePalette, "bare"),
    Object.assign(button([icon("room"), "Control room"], showRoom, "bare"), { title: chord("S") }),
  );
}
