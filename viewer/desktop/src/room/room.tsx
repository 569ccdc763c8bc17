// The control room: a modal over the terminal, or the whole page at /?room=.
import type { FunctionComponent } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { currentTab } from "../current-tab";
import { setFavicon } from "../favicon";
import { shortcutLabel } from "../keys";
import { type ViewId, closeRoom, openRoom, roomIsWholePage, togglePalette, viewIds, viewTitles } from "../navigation";
import { automationsQuery } from "../store/queries";
import { useQuery } from "../store/store";
import { Button } from "../ui/button";
import { Icon } from "../ui/icon";
import { Modal } from "../ui/modal";
import { Spacer } from "../ui/parts";
import { AgentsView } from "./agents";
import { AppearanceView } from "./appearance";
import { AutomationsView } from "./automations/view";
import { ChangesView } from "./changes";
import { EpicsView } from "./epics";
import { SecretsView } from "./secrets";
import { SessionsView } from "./sessions/view";
import { SettingsView } from "./settings";
import { TriageView, unreadRuns } from "./triage";

const views: Record<ViewId, FunctionComponent> = {
  sessions: SessionsView,
  automations: AutomationsView,
  triage: TriageView,
  changes: ChangesView,
  agents: AgentsView,
  epics: EpicsView,
  secrets: SecretsView,
  appearance: AppearanceView,
  settings: SettingsView,
};

function UnreadCount() {
  const { data } = useQuery(automationsQuery);
  const count = unreadRuns(data?.automations ?? []).length;
  return <span class="count">{count > 0 && count}</span>;
}

function Menu({ current }: { current: ViewId }) {
  const nav = useRef<HTMLElement>(null);
  useLayoutEffect(() => nav.current?.querySelector<HTMLElement>("[aria-current]")?.focus(), [current]);
  return (
    <nav ref={nav} aria-label="Control room">
      <div class="brand">localterm</div>
      {viewIds.map((id) => (
        <Button
          key={id}
          class="bare"
          aria-current={id === current ? "page" : undefined}
          autofocus={id === current}
          onClick={() => openRoom(id)}
        >
          <Icon name={id} />
          {viewTitles[id]}
          {id === "triage" && <UnreadCount />}
        </Button>
      ))}
      <Spacer />
      <Button class="bare" onClick={togglePalette}>
        Commands<kbd>{shortcutLabel("K")}</kbd>
      </Button>
    </nav>
  );
}

function openViewByDigit(event: KeyboardEvent) {
  const view = viewIds[Number(event.key) - 1];
  const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (view && !isTyping && !hasModifier) openRoom(view);
}

/** The terminal can take the focus only once the modal has closed. */
const focusTerminalSoon = () => queueMicrotask(() => currentTab.focusTerminal?.());

export function Room({ view }: { view: ViewId }) {
  useLayoutEffect(() => focusTerminalSoon, []);
  useLayoutEffect(() => {
    if (!roomIsWholePage) return;
    document.title = `${viewTitles[view]} · localterm`;
    setFavicon("idle");
  }, [view]);

  const CurrentView = views[view];
  return (
    <Modal label="Control room" class="room" onDismiss={closeRoom} onKeyDown={openViewByDigit}>
      <Menu current={view} />
      <CurrentView />
    </Modal>
  );
}
