import { type Session, address, listSessions, needsPerson, tabOf } from "../api";
import { fill, h, icon } from "../dom";
import { paced } from "../events";
import { here } from "../here";
import { iconButton, tabLink } from "../widgets";
import { relative, shortPath } from "../words";
import { drawPreview } from "./preview";
import { actionsOn } from "./session-actions";
import { type View, badge, empty, every, keepFresh } from "./view";

const groups: [string, (session: Session) => boolean][] = [
  ["Needs you", needsPerson],
  ["Running", (session) => session.running && !needsPerson(session)],
  ["Ended", (session) => !session.running],
];

/** A Card fetches its preview only while it is in sight, and only after new output. */
class Card {
  private readonly screen = h("div", { className: "preview", ariaHidden: "true" });
  private readonly link = tabLink("", "open", this.screen);
  private readonly facts = h("div", "facts");
  readonly element = h("article", "card", this.link, this.facts);
  private described = "";
  private drawnAt = 0;
  inSight = false;

  constructor(
    private session: Session,
    private readonly changed: () => unknown,
  ) {
    this.link.href = tabOf(session.id);
    this.link.addEventListener("click", (event) => {
      if (session.id !== here.session?.id) return;
      event.preventDefault();
      this.element.closest("dialog")?.close();
    });
  }

  readonly draw = paced(async () => {
    const { id, activeAt } = this.session;
    if (!this.inSight || this.drawnAt === activeAt) return;
    await drawPreview(this.screen, id);
    this.drawnAt = activeAt;
  });

  update(session: Session) {
    this.session = session;
    this.draw();
    const age = relative(session.activeAt);
    const described = JSON.stringify({ ...session, activeAt: age });
    if (described === this.described) return;
    this.described = described;
    this.element.ariaLabel = session.title;
    this.element.classList.toggle("calling", needsPerson(session));
    this.link.ariaLabel = `Open ${session.title}`;
    const tag = session.id === here.session?.id ? "this tab" : session.owner?.split(":")[0];
    const actions = actionsOn(session).map((action) => {
      const control = iconButton(action.icon, action.label, () => action.run().then(this.changed));
      control.dataset.key = action.icon;
      control.classList.toggle("on", Boolean(action.pressed));
      return control;
    });
    fill(
      this.facts,
      h(
        "div",
        "row",
        h("h3", { title: session.id }, session.title),
        tag && h("span", "tag", tag),
        h("span", "spacer"),
        badge(session.kind, session.words),
      ),
      h(
        "p",
        "muted path",
        `${shortPath(session.cwd)} · ${(session.foreground || session.command).replaceAll(` ${session.cwd}/`, " ./")}`,
      ),
      session.question && h("p", "question", session.question),
      h("div", "row actions", h("small", "", age), h("span", "spacer"), ...actions),
    );
  }
}

export function sessionsView(view: View) {
  const cards = new Map<string, Card>();
  const sections = groups.map(([title, holds]) => {
    const grid = h("div", "cards");
    return { holds, grid, element: h("section", { hidden: true }, h("h2", "", title), grid) };
  });
  const nothing = h("div");
  const filter = h("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter the sessions" });
  const newShell = () => tabLink(address("/", { cwd: here.session?.cwd }), "button primary", icon("plus"), "New shell");
  view.tools.append(filter, newShell());
  view.body.append(...sections.map(({ element }) => element), nothing);

  const sight = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      const card = cards.get(target.id);
      if (card) card.inSight = isIntersecting;
      card?.draw();
    }
  });
  view.signal.addEventListener("abort", () => sight.disconnect());

  function cardOf(session: Session) {
    const card = cards.get(session.id) ?? new Card(session, refresh);
    cards.set(session.id, card);
    card.element.id = session.id;
    card.update(session);
    sight.observe(card.element);
    return card.element;
  }
  let all: Session[] = [];
  function show() {
    const wanted = filter.value.toLowerCase();
    const shown = all.filter((s) =>
      `${s.id} ${s.title} ${s.cwd} ${s.command} ${s.foreground}`.toLowerCase().includes(wanted),
    );
    for (const { holds, grid, element } of sections) {
      const elements = shown.filter(holds).map(cardOf);
      element.hidden = !elements.length;
      if (elements.length !== grid.childElementCount || elements.some((card, i) => card !== grid.children[i]))
        fill(grid, ...elements);
    }
    fill(
      nothing,
      !all.length &&
        empty(
          "sessions",
          "No sessions",
          "Each tab is one, and so is whatever an agent, a script or an automation starts.",
          newShell(),
        ),
      all.length > 0 &&
        !shown.length &&
        empty("search", "No match", "No session has that in its name, folder or command."),
    );
  }
  const refresh = keepFresh(
    view,
    listSessions,
    (sessions) => {
      all = sessions.toSorted((a, b) => b.startedAt - a.startedAt);
      show();
    },
    ({ type }) => ["created", "exited", "inbox", "updated", "agent_state"].includes(type),
  );
  filter.addEventListener("input", show);
  every(view, 1000, refresh);
}
