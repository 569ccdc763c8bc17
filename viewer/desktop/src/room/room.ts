// The control room: a dialog over the terminal, or the whole page at /?room=.
import { address } from "../api";
import { fill, h, icon } from "../dom";
import { onEvent, paced } from "../events";
import { here, togglePalette } from "../here";
import { chord } from "../keys";
import { showMark } from "../terminal/favicon";
import { button, iconButton, modal } from "../widgets";
import { agentsView } from "./agents";
import { appearanceView } from "./appearance";
import { automationsView } from "./automations";
import { changesView } from "./changes";
import { epicsView } from "./epics";
import { listAutomations } from "./model";
import { secretsView } from "./secrets";
import { sessionsView } from "./sessions";
import { settingsView } from "./settings";
import { triageView } from "./triage";

export const views = [
  { id: "sessions", title: "Sessions", show: sessionsView },
  { id: "automations", title: "Automations", show: automationsView },
  { id: "triage", title: "Triage", show: triageView },
  { id: "changes", title: "Changes", show: changesView },
  { id: "agents", title: "Agents", show: agentsView },
  { id: "epics", title: "Epics", show: epicsView },
  { id: "secrets", title: "Secrets", show: secretsView },
  { id: "appearance", title: "Appearance", show: appearanceView },
  { id: "settings", title: "Settings", show: settingsView },
] as const;

let room: ReturnType<typeof build> | undefined;
let lastView = "sessions";

function unreadCount(signal: AbortSignal) {
  const element = h("span", "count");
  const refresh = paced(async () => {
    const count = (await listAutomations()).automations.flatMap(({ runs }) => runs).filter((run) => run.unread).length;
    element.textContent = count ? String(count) : "";
  }, 1000);
  onEvent(({ type }) => type === "automations" && refresh(), signal);
  refresh();
  return element;
}

function build() {
  const life = new AbortController();
  let visit = new AbortController();
  const isWholePage = !here.focus;
  const main = h("section", "view");
  const links = views.map(({ id, title }) =>
    button([icon(id), title, id === "triage" && unreadCount(life.signal)], () => go(id), "bare"),
  );
  const nav = h(
    "nav",
    { ariaLabel: "Control room" },
    h("div", "brand", "localterm"),
    ...links,
    h("span", "spacer"),
    button(["Commands", h("kbd", "", chord("K"))], togglePalette, "bare"),
  );
  const dialog = modal("Control room", "room", nav, main);

  function go(id: string, subject?: string) {
    const view = views.find((candidate) => candidate.id === id) ?? views[0];
    visit.abort();
    visit = new AbortController();
    lastView = view.id;
    links.forEach((link, i) => (link.ariaCurrent = views[i] === view ? "page" : null));
    links[views.indexOf(view)]?.focus();
    const [body, tools] = [h("div", "body"), h("div", "row")];
    fill(
      main,
      h(
        "header",
        "",
        h("h1", "", view.title),
        tools,
        !isWholePage && iconButton("close", "Back to the terminal", () => dialog.close()),
      ),
      body,
    );
    if (isWholePage) {
      document.title = `${view.title} · localterm`;
      history.replaceState(null, "", address("/", { room: view.id }));
    }
    view.show({ body, tools, subject, signal: visit.signal });
  }

  dialog.addEventListener("keydown", (event) => {
    const view = views[Number(event.key) - 1];
    const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
    if (view && !isTyping && !event.ctrlKey && !event.metaKey && !event.altKey) go(view.id);
    if (event.key === "Escape" && isWholePage) event.preventDefault();
  });
  dialog.addEventListener("close", () => {
    life.abort();
    visit.abort();
    room = undefined;
    if (isWholePage) showRoom();
    here.focus?.();
  });
  if (isWholePage) showMark("idle");
  return { dialog, go };
}

export function showRoom(view = lastView, subject?: string) {
  (room ??= build()).go(view, subject);
}

export const toggleRoom = () => (room ? room.dialog.close() : showRoom());
