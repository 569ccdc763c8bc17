// The bar below the terminal, and the tab's title and icon.
import type { Terminal } from "@xterm/xterm";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { currentSession } from "../current-tab";
import { onEvent } from "../events";
import { type FaviconState, setFavicon } from "../favicon";
import { formatCount, shortenHome } from "../format";
import { shortcutLabel } from "../keys";
import { openRoom, togglePalette } from "../navigation";
import { preferences } from "../preferences";
import { diffSummaryQuery, sessionQuery, waitingCountQuery } from "../store/queries";
import { reload, useQuery } from "../store/store";
import { type Session, needsPerson } from "../store/types";
import { throttle } from "../timing";
import { Button, IconButton } from "../ui/button";
import { Icon } from "../ui/icon";
import { LineCounts, Spacer } from "../ui/parts";
import { openSearch } from "./search";

const recheckMs = 2000;

const agentNotices: Partial<Record<string, string>> = {
  blocked: "The agent waits for an answer.",
  done: "The agent is done.",
  error: "The agent's turn has failed.",
};

const isTabInUse = () => !document.hidden && document.hasFocus();

function notifyDesktop(sessionId: string, body: string) {
  const isAllowed = "Notification" in window && Notification.permission === "granted";
  if (!preferences.value.alerts || !isAllowed) return;
  const notification = new Notification(document.title, { body, tag: sessionId });
  notification.addEventListener("click", () => window.focus());
}

/** useLiveSession also follows a program that starts to print or falls silent, for which there is no event. */
function useLiveSession(id: string, terminal: Terminal) {
  const query = sessionQuery(id);
  const session = useQuery(query).data;

  useLayoutEffect(() => {
    currentSession.value = session;
    if (session?.kind !== "working") return undefined;
    const timer = setTimeout(() => reload(query), recheckMs);
    return () => clearTimeout(timer);
  }, [session]);

  useLayoutEffect(() => {
    const reloadIfIdle = throttle(async () => {
      if (currentSession.value?.kind !== "working") reload(query);
    }, recheckMs);
    const listener = terminal.onWriteParsed(reloadIfIdle);
    return () => listener.dispose();
  }, []);

  return session;
}

/** useHasUnseenNews is true once the program has finished, rung or notified while the tab was not in use. */
function useHasUnseenNews(id: string, terminal: Terminal, session?: Session) {
  const [hasNews, setHasNews] = useState(false);
  const noteNews = () => setHasNews(!isTabInUse());

  const isWorking = session?.kind === "working";
  const wasWorking = useRef(false);
  useLayoutEffect(() => {
    if (wasWorking.current && !isWorking) noteNews();
    wasWorking.current = isWorking;
  }, [isWorking]);

  // The bar lasts as long as the page, and so do these listeners.
  useLayoutEffect(() => {
    terminal.onBell(noteNews);
    addEventListener("focus", () => setHasNews(false));
    onEvent(({ type, session: from, text = "", agent }) => {
      const notice = type === "notification" ? text : agentNotices[agent?.state ?? ""];
      if (from !== id || notice === undefined || isTabInUse()) return;
      noteNews();
      notifyDesktop(id, agent?.question ?? notice);
    });
  }, []);

  return hasNews;
}

function faviconState(session: Session, hasUnseenNews: boolean): FaviconState {
  if (!session.running) return "ended";
  if (hasUnseenNews || needsPerson(session)) return "attention";
  return session.kind === "working" ? "busy" : "idle";
}

function GitButton({ session }: { session: Session }) {
  const { data: git, error } = useQuery(diffSummaryQuery(session));
  if (error || !git?.isRepo) return null;
  return (
    <Button class="bare" title="Show the changes" onClick={() => openRoom("changes")}>
      {git.branch ?? "detached"}
      {git.files > 0 && <LineCounts additions={git.additions} deletions={git.deletions} />}
    </Button>
  );
}

function SessionSummary({ session }: { session: Session }) {
  const folder = shortenHome(session.cwd);
  return (
    <>
      <span class="state" role="img" data-kind={session.kind} aria-label={session.words} title={session.words} />
      <span class="title">{session.title}</span>
      <span class="muted path">{folder !== session.title && folder}</span>
      <GitButton session={session} />
    </>
  );
}

function WaitingButton() {
  const count = useQuery(waitingCountQuery).data;
  if (!count) return null;
  return (
    <Button class="bare calling" onClick={() => openRoom("sessions")}>
      {formatCount(count, "session")} {count === 1 ? "needs" : "need"} you
    </Button>
  );
}

export function StatusBar({ id, terminal }: { id: string; terminal: Terminal }) {
  const session = useLiveSession(id, terminal);
  const hasUnseenNews = useHasUnseenNews(id, terminal, session);
  useLayoutEffect(() => {
    if (!session) return;
    document.title = session.title;
    setFavicon(faviconState(session, hasUnseenNews));
  });

  return (
    <footer class="status">
      {session && <SessionSummary session={session} />}
      <Spacer />
      <WaitingButton />
      <IconButton icon="search" label={`Find (${shortcutLabel("F")})`} onClick={() => openSearch(terminal)} />
      <Button class="bare" onClick={togglePalette}>
        Commands<kbd>{shortcutLabel("K")}</kbd>
      </Button>
      <Button class="bare" title={shortcutLabel("S")} onClick={() => openRoom()}>
        <Icon name="room" />
        Control room
      </Button>
    </footer>
  );
}
