// The session page: it puts the parts together, and shows the header, the tabs and any trouble.
import { Chat } from "./chat.js";
import { connect } from "./connection.js";
import { byId, make, onTap, say } from "./dom.js";
import { setUpKeyboard } from "./keyboard.js";
import { Outbox } from "./outbox.js";
import { setColors } from "./settings.js";
import { setUpDisplay, setUpKill } from "./sheets.js";
import { jumpToNewest, receive } from "./terminal.js";
import { setUpUpload } from "./upload.js";

/** Keys that have waited this long were meant for a screen that may be gone, so the person decides. */
const TYPING_FRESH_MS = 30_000;
const KEYBOARD_MIN_PX = 140;

const app = byId("app");
const typing = new Outbox(`${location.pathname}/input`, TYPING_FRESH_MS, showTrouble);
const notes = new Outbox(`${location.pathname}/message`, Infinity, showTrouble);
const chat = new Chat(notes);
const { setPasswordAsked, insert } = setUpKeyboard(typing, jumpToNewest);
setUpUpload(insert);

/** @type {Session | undefined} */
let session;
let connection = "online";

/** @param {Session} now */
function showSession(now) {
  session = now;
  const ended = now.kind === "exited" || now.kind === "failed";
  app.classList.toggle("ended", ended);
  document.title = `${now.heading} · ${now.words}`;
  byId("name").textContent = now.heading;
  byId("detail").textContent = now.detail;
  byId("title").textContent = now.title;
  say(byId("question"), now.question ?? "");
  byId("state").textContent = now.words;
  byId("state").dataset.kind = now.kind;
  byId("kill").hidden = ended || !now.control;
  byId("tabs").hidden = !now.control;
  byId("watch-only").hidden = now.control;
  setPasswordAsked(now.kind === "password");
}

function showTrouble() {
  const waiting = typing.items.length > 0 && !typing.problem ? " Your typing waits." : "";
  let text = connection === "offline" || (typing.delayed && waiting) ? `Reconnecting…${waiting}` : "";
  if (connection === "gone") text = "This link no longer works. Ask for a new one.";
  say(byId("connection"), text);
  app.classList.toggle("offline", connection !== "online");
  byId("trouble-text").textContent = typing.problem || notes.problem;
  byId("trouble").hidden = !typing.problem && !notes.problem;
}

function setUpTabs() {
  const tabs = byId("tabs").querySelectorAll("button");
  for (const tab of tabs) {
    tab.addEventListener("click", () => {
      app.dataset.tab = tab.dataset.tab;
      for (const other of tabs) other.ariaSelected = String(other === tab);
      chat.setOpen(tab.dataset.tab === "message");
    });
  }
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

onTap(byId("retry"), () => (typing.problem ? typing : notes).retry());
onTap(byId("discard"), () => (typing.problem ? typing.discard() : chat.takeBack(notes.discard())));
addEventListener("beforeunload", (event) => typing.items.length + notes.items.length > 0 && event.preventDefault());
byId("scroller").addEventListener(
  "click",
  () => document.activeElement instanceof HTMLTextAreaElement && document.activeElement.blur(),
);
document.head.append(Object.assign(make("link", ""), { rel: "manifest", href: `${location.pathname}/manifest.json` }));
if (visualViewport) followViewport(visualViewport);
setUpTabs();
setUpDisplay();
setUpKill(() => session);
connect(
  (frame) => {
    if (frame.colors) setColors(frame.colors);
    if (frame.session) showSession(frame.session);
    if (frame.rows) receive(frame.rows);
    if (frame.messages) chat.receive(frame.messages, session?.name ?? "");
  },
  (state) => {
    connection = state;
    showTrouble();
  },
);
