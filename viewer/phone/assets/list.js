// The owner's list of sessions, in the order that the server gives.
import { cardIdentity, drawCard } from "./card.js";
import { byId, make, onTap, say } from "./dom.js";
import { setTheme, theme } from "./settings.js";

const REFRESH_MS = 2000;
const GROUPS = {
  password: "Needs you",
  question: "Needs you",
  waiting: "Waiting",
  working: "Working",
  failed: "Ended",
  exited: "Ended",
};

/** @param {number} ms */
function age(ms) {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} days`;
}

/** @param {Entry} entry */
function drawEntry(entry) {
  const state = make("span", "state", entry.words);
  state.dataset.kind = entry.kind;
  const heading = make("b", "", entry.heading, make("code", "", entry.detail));
  const link = make(
    "a",
    "entry",
    heading,
    make("small", "", age(entry.age_ms)),
    state,
    entry.choices ? "" : make("code", "", entry.last_line),
  );
  link.href = entry.path;
  return link;
}

/** @param {Entry} entry */
function cardsOf(entry) {
  if (!entry.choices) return [];
  const card = drawCard(entry, entry.path, (problem) => {
    say(byId("notice"), problem);
    void refresh();
  });
  card.dataset.identity = entry.path + cardIdentity(entry);
  return [card];
}

/**
 * @param {Element} old
 * @param {HTMLElement} fresh
 */
function isSame(old, fresh) {
  const { identity } = fresh.dataset; // a card's buttons come and go by themselves
  return identity ? old.getAttribute("data-identity") === identity : old.isEqualNode(fresh);
}

/** @param {Entry[]} entries */
function show(entries) {
  const list = byId("sessions");
  const fresh = entries.flatMap((entry, i) => {
    const opensGroup = i === 0 || GROUPS[entries[i - 1].kind] !== GROUPS[entry.kind];
    const heading = opensGroup ? [make("h2", "", GROUPS[entry.kind])] : [];
    return [...heading, drawEntry(entry), ...cardsOf(entry)];
  });
  // What is unchanged stays, so that a refresh does not swallow a tap.
  fresh.forEach((element, i) => {
    const old = list.children[i];
    if (!old) list.append(element);
    else if (!isSame(old, element)) old.replaceWith(element);
  });
  while (list.children.length > fresh.length) list.lastElementChild?.remove();
  byId("empty").hidden = entries.length > 0;
}

let timer = 0;

async function refresh() {
  try {
    if (document.hidden) return;
    const reply = await fetch(`/sessions.json${location.search}`, { signal: AbortSignal.timeout(15_000) });
    if (reply.ok) show(await reply.json());
    say(
      byId("connection"),
      reply.ok ? "" : reply.status === 401 ? "Logged out. Run “localterm login”." : "Reconnecting…",
    );
  } catch {
    say(byId("connection"), "Reconnecting…");
  } finally {
    clearTimeout(timer);
    timer = setTimeout(refresh, REFRESH_MS);
  }
}

setTheme(theme);
onTap(byId("notice"), () => say(byId("notice"), ""));
document.addEventListener("visibilitychange", refresh);
byId("plain").hidden = location.pathname !== "/"; // where the desktop page would be
void refresh();
