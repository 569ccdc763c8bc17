import { get, tabOf } from "./api";
import { followAppearance } from "./appearance";
import { h } from "./dom";
import { followEvents, onEvent } from "./events";
import { here, showRoom, togglePalette, toggleRoom } from "./here";
import { onChord } from "./keys";
import { findSession } from "./start";
import { button, tabLink, toast } from "./widgets";
import { messageOf } from "./words";

function announceRuns() {
  const notices = new Map<string | undefined, Element>();
  onEvent(({ type, session, title }) => {
    if (type === "exited") notices.get(session)?.remove();
    if (type !== "run" || !session || session === here.session?.id) return;
    for (const [id, notice] of notices) if (!notice.isConnected) notices.delete(id);
    const notice = h("span", "", h("b", "", title), " has started. ", tabLink(tabOf(session), "", "Open its tab"));
    notices.set(session, toast(notice, { lifeMs: 30_000 }));
  });
}

/** A terminal on a phone would shrink the session to its own width. */
async function phonePageFor(query: URLSearchParams) {
  const sid = query.get("sid");
  if (!sid) return query.size ? undefined : "/sessions";
  const links = get<{ view_url: string }>(`/sessions/${encodeURIComponent(sid)}/urls`);
  return links.then(
    ({ view_url: url }) => new URL(url).pathname,
    () => "/sessions",
  );
}

async function main() {
  const query = new URLSearchParams(location.search);
  const forPhone = matchMedia("(pointer: coarse) and (max-width: 700px)").matches && (await phonePageFor(query));
  if (forPhone) return location.replace(forPhone);
  const room = query.get("room");
  const session = room === null && findSession(query);
  const dressed = followAppearance();
  onChord("K", togglePalette);
  onChord("S", toggleRoom);
  announceRuns();
  if (query.has("cmd") || query.has("shell")) followEvents(); // a question may stand for long
  if (session) {
    await Promise.all([
      session,
      import("./terminal/tab").then(({ showTab }) => showTab(session, dressed, query.has("run"))),
    ]);
  } else {
    await dressed;
    await showRoom(room ?? undefined);
  }
}

main()
  .finally(followEvents)
  .catch((error) => {
    const actions = h(
      "div",
      "row",
      button("Try again", () => location.reload(), "primary"),
      button("Control room", showRoom),
    );
    document.body.replaceChildren(
      h(
        "div",
        { className: "empty whole", role: "alert" },
        h("h2", "", "No terminal could be opened"),
        h("p", "", messageOf(error)),
        actions,
      ),
    );
  });
