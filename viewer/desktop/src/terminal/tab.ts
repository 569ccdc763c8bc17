// A tab that shows one session.
import type { Terminal } from "@xterm/xterm";
import { address, call, failedWith, get, getSession, tabOf } from "../api";
import { type Child, fill, h } from "../dom";
import { onEvent } from "../events";
import { here, showRoom } from "../here";
import { chord, onChord } from "../keys";
import { button } from "../widgets";
import { connectClipboard } from "./clipboard";
import { Link } from "./link";
import { Screen } from "./screen";
import { searchBar } from "./search";
import { statusBar } from "./status";

/** A browser lets a page close a tab that has shown nothing else. */
async function closeIfAsked(id: string) {
  const automationId = (await getSession(id)).owner?.split(":")[1];
  const { automation } = await get<{ automation: { closeOnFinish: boolean } }>(`/automations/${automationId}`);
  if (automation.closeOnFinish) window.close();
}

/** firstText resolves once a prompt has been drawn, or is slow to come. */
function firstText(terminal: Terminal) {
  return new Promise<void>((resolve) => {
    setTimeout(resolve, 1000);
    const watching = terminal.onRender(() => {
      const { cursorX, cursorY } = terminal.buffer.active;
      if (!cursorX && !cursorY) return;
      watching.dispose();
      requestAnimationFrame(() => setTimeout(resolve));
    });
  });
}

export async function showTab(session: Promise<string>, dressed: Promise<void>, openedForRun: boolean) {
  const element = h("div", "screen");
  const banner = h("div", { className: "banner", role: "status", hidden: true });
  const stage = h("main", { className: "stage", ariaLabel: "Terminal" }, element, banner);
  document.body.append(stage);
  await dressed;
  const screen = await Screen.open(element);
  const { terminal } = screen;
  const id = await session;
  if (!openedForRun) history.replaceState(null, "", tabOf(id));

  let state: "new" | "live" | "ended" = "new";
  let offlineTimer = 0;
  function announce(...content: Child[]) {
    clearTimeout(offlineTimer);
    banner.hidden = !content.length;
    fill(banner, ...content);
  }
  const newShell = () =>
    button("New shell", () => location.assign(address("/", { cwd: here.session?.cwd })), "primary");
  async function explainSilence() {
    announce("Reconnecting… The session goes on meanwhile.");
    if (!failedWith(await getSession(id).catch((error) => error), "not_found")) return;
    link.stop();
    announce("This session has been removed.", newShell());
  }
  const link = new Link(id, screen, {
    status(connected) {
      if (connected) announce();
      else if (!banner.hidden) void explainSilence();
      else offlineTimer ||= setTimeout(explainSilence, 700);
      if (connected) offlineTimer = 0;
    },
    painted() {
      if (state !== "live" && !document.querySelector("dialog[open]")) terminal.focus();
      state = "live";
    },
    ended(outcome) {
      state = "ended";
      announce(
        `The session has ended: ${outcome}.`,
        newShell(),
        button("Revive", revive),
        button("Sessions", () => showRoom("sessions")),
      );
      if (openedForRun) closeIfAsked(id).catch(() => {}); // its automation may be gone
    },
  });
  async function revive() {
    await call("POST", `/sessions/${id}/revive`);
    link.reconnect();
  }
  onEvent((event) => state === "ended" && event.type === "created" && event.session === id && link.reconnect());
  terminal.onKey(
    ({ domEvent }) => state === "ended" && domEvent.key === "Enter" && banner.querySelector("button")?.focus(),
  );

  connectClipboard(terminal, element, id);
  here.focus = () => terminal.focus();
  terminal.focus();

  await firstText(terminal); // the rest would only delay it
  const search = searchBar(terminal);
  stage.append(search.element);
  document.body.append(statusBar(id, terminal, search.show));
  onChord("F", () => document.querySelector("dialog[open]") || search.show());
  here.commands.unshift({ name: "Find in the terminal", hint: chord("F"), run: search.show });
  void screen.chooseRenderer();
}
