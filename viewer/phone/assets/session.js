// The session page: it puts the parts together, and shows the header, the tabs and any trouble.
import { cardIdentity, drawCard } from "./card.js";
import { Chat } from "./chat.js";
import { connect } from "./connection.js";
import { byId, make, onTap, say } from "./dom.js";
import { currentField, setPasswordAsked, showField } from "./fields.js";
import { setUpFit } from "./fit.js";
import { setUpKeyboard } from "./keyboard.js";
import { newKey, Outbox, post } from "./outbox.js";
import { setUpOwner } from "./owner.js";
import { keepForReload, kept, setColors } from "./settings.js";
import { setUpDisplay, setUpKill } from "./sheets.js";
import { jumpToNewest, receive } from "./terminal.js";
import { setUpUpload } from "./upload.js";

/** Keys that have waited this long were meant for a screen that may be gone, so the person decides. */
const TYPING_FRESH_MS = 30_000;
const KEYBOARD_MIN_PX = 140;

const app = byId("app");
const typing = new Outbox(`${location.pathname}/input`, TYPING_FRESH_MS, showTrouble);
const notes = new Outbox(`${location.pathname}/message`, Infinity, showTrouble);
const chat = new Chat(notes, markSeen);
const fit = setUpFit((request) => sendOnSocket(request));
setUpUpload(setUpKeyboard(typing, jumpToNewest));

/** @type {Session | undefined} */
let session;
let connection = "online";
let shownCard = "";

/** @param {string} problem stays until it is tapped, or until the next answer arrives */
function tell(problem) {
  say(byId("notice"), problem);
}

/** @param {string} question */
function markSeen(question) {
  post(`${location.pathname}/seen`, { key: newKey(), question }).catch(() => {}); // it then stays unread
}

/** @param {Session} now */
function showSession(now) {
  if (!session && now.control) void setUpOwner(() => session, tell);
  session = now;
  document.title = `${now.heading} · ${now.words}`;
  byId("name").textContent = now.heading;
  byId("detail").textContent = now.detail;
  byId("title").textContent = now.title;
  byId("state").textContent = now.words;
  byId("state").dataset.kind = now.kind;
  byId("tabs").hidden = !now.control;
  byId("watch-only").hidden = now.control;
  showCard(now);
  showControls();
  setPasswordAsked(now.kind === "password");
}

/** @param {Session} now */
function showCard(now) {
  if (cardIdentity(now) === shownCard) return;
  shownCard = cardIdentity(now);
  const card = drawCard(now, location.pathname, tell);
  if (now.control && !now.choices) {
    const reply = make("button", "", now.from_ask ? "Reply…" : "Type an answer…");
    onTap(reply, () => {
      openTab(now.from_ask ? "message" : "type");
      (now.from_ask ? byId("note") : currentField()).focus();
    });
    card.append(make("div", "choices open-tab", reply));
  }
  const place = byId("question");
  place.replaceChildren(card);
  place.hidden = !now.question;
  place.dataset.tab = now.from_ask ? "message" : "type";
}

/** Takes away what could no longer work. */
function showControls() {
  const ended = session?.kind === "exited" || session?.kind === "failed";
  const gone = connection === "gone";
  const inert = ended || gone || !session?.control;
  app.classList.toggle("ended", ended);
  app.classList.toggle("gone", gone);
  app.classList.toggle("inert", inert);
  byId("ended").hidden = !ended || gone || !session?.control;
  if (ended) fit.forget();
  if (session && inert && app.dataset.tab === "type") openTab("watch");
}

function showTrouble() {
  const waiting = typing.items.length > 0 ? " Your typing waits." : "";
  let text = connection === "offline" || (typing.delayed && waiting) ? `Reconnecting…${waiting}` : "";
  if (connection === "gone") text = "This link no longer works. Ask for a new one.";
  say(byId("connection"), text);
  app.classList.toggle("offline", connection !== "online");
  byId("trouble-text").textContent = typing.problem || notes.problem;
  byId("trouble").hidden = !typing.problem && !notes.problem;
}

const tabs = byId("tabs").querySelectorAll("button");

/** @param {string} name */
function openTab(name) {
  app.dataset.tab = name;
  for (const tab of tabs) tab.ariaSelected = String(tab.dataset.tab === name);
  chat.setOpen(name === "message");
  showField();
}

function hasUnsent() {
  return [typing, notes].some((outbox) => outbox.items.length + outbox.stopped.length > 0);
}

/**
 * Keeps the page within what the on-screen keyboard leaves free. On iOS, only the visual viewport tells of that.
 * @param {VisualViewport} viewport
 */
function followViewport(viewport) {
  let full = { width: 0, height: 0 };
  function follow() {
    if (viewport.scale > 1.01) return; // a pinch should magnify the page, not lay it out anew
    const { width, height } = viewport;
    if (Math.abs(width - full.width) > 1 || height > full.height) full = { width, height };
    app.style.setProperty("--height", `${height}px`);
    app.style.setProperty("--top", `${viewport.offsetTop}px`);
    app.classList.toggle(
      "keyboard-up",
      full.height - height > KEYBOARD_MIN_PX && matchMedia("(pointer: coarse)").matches,
    );
  }
  viewport.addEventListener("resize", follow);
  viewport.addEventListener("scroll", follow);
  follow();
}

onTap(byId("notice"), () => tell(""));
onTap(byId("retry"), () => (typing.problem ? typing : notes).retry());
onTap(byId("discard"), () => (typing.problem ? typing.discard() : chat.takeBack(notes.discard())));
addEventListener("beforeunload", (event) => hasUnsent() && event.preventDefault());
byId("scroller").addEventListener(
  "click",
  () => document.activeElement instanceof HTMLTextAreaElement && document.activeElement.blur(),
);
document.head.append(Object.assign(make("link", ""), { rel: "manifest", href: `${location.pathname}/manifest.json` }));
if (visualViewport) followViewport(visualViewport);
for (const tab of tabs) tab.addEventListener("click", () => openTab(tab.dataset.tab ?? "watch"));
openTab(kept("tab") || "watch");
keepForReload("tab", () => app.dataset.tab ?? "");
setUpDisplay();
setUpKill(() => session);
const sendOnSocket = connect(
  (frame) => {
    if (frame.colors) setColors(frame.colors);
    if (frame.session) showSession(frame.session);
    if (frame.rows) receive(frame.rows);
    if (frame.messages) chat.receive(frame.messages, session?.name ?? "");
    if (frame.fit_problem) {
      fit.forget();
      tell(`Not resized: ${frame.fit_problem}.`);
    }
  },
  (state) => {
    connection = state;
    if (state === "online") fit.renew();
    showControls();
    showTrouble();
  },
);
