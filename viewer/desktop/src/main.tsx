import { get, sessionUrl } from "./api";
import { followAppearance } from "./appearance";
import { currentSession } from "./current-tab";
import { dropEarlyKeys, replayShortcuts } from "./early-keys/replay";
import { connectEvents, onEvent } from "./events";
import { errorMessage } from "./format";
import { isShortcut, onShortcut } from "./keys";
import { openRoom, paletteIsOpen, place, restorePlace, roomIsWholePage, togglePalette, toggleRoom } from "./navigation";
import { Palette } from "./room/palette";
import { Room } from "./room/room";
import { findSession } from "./start";
import { Button, TabLink } from "./ui/button";
import { OpenDialogs } from "./ui/dialogs";
import { PageToasts } from "./ui/modal";
import { mount } from "./ui/mount";
import { showToast } from "./ui/toast";

/** Overlays is all that can stand over the terminal. */
function Overlays() {
  return (
    <>
      {place.value && <Room view={place.value.view} />}
      {paletteIsOpen.value && <Palette />}
      <OpenDialogs />
      <PageToasts />
    </>
  );
}

function StartFailure({ error }: { error: unknown }) {
  return (
    <div class="empty whole" role="alert">
      <h2>No terminal could be opened</h2>
      <p>{errorMessage(error)}</p>
      <div class="row">
        <Button class="primary" onClick={() => location.reload()}>
          Try again
        </Button>
        <Button onClick={() => openRoom()}>Control room</Button>
      </div>
    </div>
  );
}

/** announceRuns shows a toast for each shell run of an automation, until the run ends. */
function announceRuns() {
  const dismissers = new Map<string, () => void>();
  onEvent(({ type, session, title }) => {
    if (!session) return;
    if (type === "exited") {
      dismissers.get(session)?.();
      dismissers.delete(session);
    }
    if (type === "run" && session !== currentSession.value?.id) {
      const notice = (
        <>
          <b>{title}</b> has started. <TabLink href={sessionUrl(session)}>Open its tab</TabLink>
        </>
      );
      dismissers.set(session, showToast(notice, { lifeMs: 30_000 }));
    }
  });
}

/** phoneUrl is where a phone goes instead, as a terminal there would shrink the session to the phone's width. */
async function phoneUrl(query: URLSearchParams) {
  const isPhone = matchMedia("(pointer: coarse) and (max-width: 700px)").matches;
  if (!isPhone) return undefined;
  const id = query.get("sid");
  if (!id) return query.size ? undefined : "/sessions";
  try {
    const links = await get<{ view_url: string }>(`/sessions/${encodeURIComponent(id)}/urls`);
    return new URL(links.view_url).pathname;
  } catch {
    return "/sessions";
  }
}

/** openTerminal loads the terminal's code while the session starts. */
async function openTerminal(query: URLSearchParams) {
  const sessionId = findSession(query);
  const styled = followAppearance();
  // The question whether to run a link's command may stand for long.
  if (query.has("cmd") || query.has("shell")) connectEvents();
  const shown = import("./terminal/tab").then(({ showTab }) => showTab(sessionId, styled));
  await Promise.all([sessionId, shown]);
}

async function main() {
  const query = new URLSearchParams(location.search);
  const redirect = await phoneUrl(query);
  if (redirect) return location.replace(redirect);

  mount(<Overlays />);
  onShortcut("K", togglePalette);
  onShortcut("S", toggleRoom);
  announceRuns();
  if (roomIsWholePage) dropEarlyKeys();
  else void replayShortcuts((event) => isShortcut(event, "K") || isShortcut(event, "S"));
  if (roomIsWholePage) await followAppearance();
  else await openTerminal(query);
  restorePlace();
}

main()
  .catch((error) => {
    mount(<StartFailure error={error} />);
    dropEarlyKeys();
  })
  .finally(connectEvents);
