// A tab that shows one session.
import { signal } from "@preact/signals";
import type { Terminal } from "@xterm/xterm";
import { type ComponentChildren, createRef } from "preact";
import { get, hasErrorCode, newShellUrl, request, sessionUrl } from "../api";
import { currentSession, currentTab } from "../current-tab";
import { deliverEarlyKeys, divertFocus, dropEarlyKeys } from "../early-keys/replay";
import { onEvent } from "../events";
import { onShortcut, shortcutLabel } from "../keys";
import { isRoomOpenOrDue, openRoom } from "../navigation";
import { sessionQuery } from "../store/queries";
import { Button } from "../ui/button";
import { mount } from "../ui/mount";
import { connectClipboard } from "./clipboard";
import { Link } from "./link";
import type { Outbox } from "./outbox";
import { Screen } from "./screen";
import { SearchBar, openSearch } from "./search";
import { StatusBar } from "./status";
import { textsOfPaste } from "./transfer";
import { holdMs } from "./undelivered";

/** A break in the connection that is shorter than this is not announced. */
const offlineGraceMs = 700;

const screenElement = createRef<HTMLDivElement>();
const bannerElement = createRef<HTMLDivElement>();
const banner = signal<ComponentChildren>();
/** The search and the status bar come only after the first text, which they would delay. */
const shownSession = signal<{ id: string; terminal: Terminal }>();

function Tab() {
  const shown = shownSession.value;
  return (
    <>
      <main class="stage" aria-label="Terminal">
        <div ref={screenElement} class="screen" />
        <div ref={bannerElement} class="banner" role="status" hidden={!banner.value}>
          {banner.value}
        </div>
        {shown && <SearchBar terminal={shown.terminal} />}
      </main>
      {shown && <StatusBar {...shown} />}
    </>
  );
}

function NewShellButton() {
  return (
    <Button class="primary" onClick={() => location.assign(newShellUrl(currentSession.value?.cwd))}>
      New shell
    </Button>
  );
}

function EndedNotice({ outcome, onRevive }: { outcome: string; onRevive(): unknown }) {
  return (
    <>
      The session has ended: {outcome}.
      <NewShellButton />
      <Button onClick={onRevive}>Revive</Button>
      <Button onClick={() => openRoom("sessions")}>Sessions</Button>
    </>
  );
}

function OfflineNotice({ outbox }: { outbox: Outbox }) {
  const aboutKeys = {
    empty: "The session goes on meanwhile.",
    holding: `What you type is kept for ${holdMs / 1000} s.`,
    givenUp: "What you typed, and type now, will not be delivered.",
  };
  return <>Reconnecting… {aboutKeys[outbox.state.value]}</>;
}

/** focusUnlessCovered leaves the focus to the control room, also while a reload has yet to bring that back. */
function focusUnlessCovered(terminal: Terminal) {
  if (!isModalOpen() && !isRoomOpenOrDue()) terminal.focus();
}

const isModalOpen = () => document.querySelector("dialog[open]") !== null;

/** closeTabIfRunAsks works because a browser lets a page close a tab that has shown nothing else. */
async function closeTabIfRunAsks(id: string) {
  const { owner } = await sessionQuery(id).load();
  const automationId = owner?.split(":")[1];
  const { automation } = await get<{ automation: { closeOnFinish: boolean } }>(`/automations/${automationId}`);
  if (automation.closeOnFinish) window.close();
}

function isRemoved(id: string) {
  return sessionQuery(id)
    .load()
    .then(
      () => false,
      (error) => hasErrorCode(error, "not_found"),
    );
}

/** firstText resolves once a prompt has been drawn, or is slow to come. */
function firstText(terminal: Terminal) {
  return new Promise<void>((resolve) => {
    setTimeout(resolve, 1000);
    const listener = terminal.onRender(() => {
      const { cursorX, cursorY } = terminal.buffer.active;
      if (!cursorX && !cursorY) return;
      listener.dispose();
      requestAnimationFrame(() => setTimeout(resolve));
    });
  });
}

/** connectSession links the screen to the session, and keeps the banner true to that link. */
function connectSession(id: string, screen: Screen, isRunTab: boolean) {
  const { terminal } = screen;
  let state: "new" | "live" | "ended" = "new";
  let offlineTimer = 0;

  function setBanner(content?: ComponentChildren) {
    clearTimeout(offlineTimer);
    offlineTimer = 0;
    banner.value = content;
  }

  async function announceOffline() {
    setBanner(<OfflineNotice outbox={link.outbox} />);
    if (!(await isRemoved(id))) return;
    link.stop();
    dropEarlyKeys(terminal);
    setBanner(
      <>
        This session has been removed.
        <NewShellButton />
      </>,
    );
  }

  async function revive() {
    await request("POST", `/sessions/${id}/revive`);
    link.reconnect();
  }

  const link = new Link(id, screen, {
    onStatus(isConnected) {
      if (isConnected) setBanner();
      else if (banner.value) void announceOffline();
      else offlineTimer ||= setTimeout(announceOffline, offlineGraceMs);
    },
    onReady() {
      if (state === "ended") focusUnlessCovered(terminal);
      state = "live";
      void deliverEarlyKeys(terminal, ({ paste, files }) => textsOfPaste(id, paste, files));
    },
    onEnded(outcome) {
      state = "ended";
      dropEarlyKeys(terminal);
      setBanner(<EndedNotice outcome={outcome} onRevive={revive} />);
      if (isRunTab) closeTabIfRunAsks(id).catch(() => {}); // its automation may be gone
    },
  });

  onEvent(({ type, session }) => {
    const isRevived = state === "ended" && type === "created" && session === id;
    if (isRevived) link.reconnect();
  });
  terminal.onKey(({ domEvent }) => {
    if (state === "ended" && domEvent.key === "Enter") bannerElement.current?.querySelector("button")?.focus();
  });
}

/** showTab opens the terminal once the page is styled, and connects it once the session's id is known. */
export async function showTab(sessionId: Promise<string>, styled: Promise<void>) {
  const unmount = mount(<Tab />);
  sessionId.catch(unmount);
  const element = screenElement.current;
  if (!element) throw new Error("The terminal has no place on the page.");
  await styled;
  const screen = await Screen.open(element);
  const { terminal } = screen;

  const id = await sessionId;
  const isRunTab = new URLSearchParams(location.search).has("run");
  if (!isRunTab) history.replaceState(history.state, "", sessionUrl(id));
  connectSession(id, screen, isRunTab);
  connectClipboard(terminal, element, id);
  currentTab.focusTerminal = () => terminal.focus();
  divertFocus(terminal);
  focusUnlessCovered(terminal);

  function showBars() {
    shownSession.value ??= { id, terminal };
  }
  function find() {
    showBars();
    openSearch(terminal);
  }
  onShortcut("F", () => {
    if (!isModalOpen()) find();
  });
  currentTab.commands.unshift({ name: "Find in the terminal", hint: shortcutLabel("F"), run: find });

  await firstText(terminal);
  showBars();
  void screen.chooseRenderer();
}
