// Shows the history and the screen as ordinary text, and follows the newest line until the reader scrolls away.
import { byId } from "./dom.js";
import { drawLine, linesOf } from "./row.js";

/** How much history is kept while nobody looks at it. */
const KEPT_ROWS = 600;
const AT_END_PX = 24;

const scroller = byId("scroller");
const container = byId("rows");

/**
 * What the server has sent. History is rows in a run without gaps, and from is the number of the first.
 * @type {Omit<RowsFrame, "screen"> & {screen: Row[]}}
 */
let latest = { run: 0, cols: 80, alt: false, oldest: 0, from: 0, history: [], screen: [] };

/** What is in the page, which lags behind while the reader has scrolled away or selects text. */
let shown = { ...latest };
/** @type {Map<Row, HTMLElement[]>} The elements of each shown row; a blank one may stand in several places. */
let drawn = new Map();

let following = true;
let touching = false;
let loading = false;
let frameRequested = false;
let lastTop = 0;
let look = { size: 13, fit: true };

/** @param {{from: number, history: Row[]}} rows */
function endOf(rows) {
  return rows.from + rows.history.length;
}

/** @param {RowsFrame} frame */
export function receive(frame) {
  const screen = frame.screen.map((row) => (typeof row === "number" ? latest.screen[row] : row));
  const joins = frame.run === latest.run && frame.from >= latest.from && frame.from <= endOf(latest);
  const all = joins ? [...latest.history.slice(0, frame.from - latest.from), ...frame.history] : frame.history;
  const end = endOf(frame);
  const from = Math.max(end - all.length, end - KEPT_ROWS, frame.oldest);
  latest = { ...frame, from, history: all.slice(all.length - (end - from)), screen };
  requestDraw();
}

/**
 * @param {number} size in pixels
 * @param {boolean} fit wrap lines and shrink a full-screen program, rather than pan
 */
export function setLook(size, fit) {
  look = { size, fit };
  layOut();
}

export function jumpToNewest() {
  [following, touching] = [true, false];
  if (selecting()) getSelection()?.removeAllRanges();
  draw();
}

function selecting() {
  const selection = getSelection();
  return selection !== null && !selection.isCollapsed && container.contains(selection.anchorNode);
}

function requestDraw() {
  if (frameRequested) return;
  frameRequested = true;
  requestAnimationFrame(() => {
    frameRequested = false;
    draw();
  });
}

function draw() {
  if (selecting() || touching) return; // text must not move under a finger
  if (following || (shown.alt && latest.alt)) {
    shown = latest;
  } else if (
    shown.run === latest.run &&
    !latest.alt &&
    endOf(shown) >= latest.from &&
    shown.history.length < 10 * KEPT_ROWS
  ) {
    shown = {
      ...latest,
      from: shown.from,
      history: [...shown.history, ...latest.history.slice(endOf(shown) - latest.from)],
    };
  } else if (shown.alt) {
    [shown, following] = [latest, true];
  }
  placeRows();
  layOut();
}

/** Makes the page hold the shown rows, and leaves alone the elements that it has already. */
function placeRows() {
  const old = drawn;
  drawn = new Map();
  const elements = linesOf(shown.alt ? shown.screen : [...shown.history, ...shown.screen]).flatMap((line) => {
    const kept = line.map((row) => old.get(row)?.shift());
    const fresh = kept.every((element) => element !== undefined) ? kept : drawLine(line);
    line.forEach((row, i) => drawn.set(row, [...(drawn.get(row) ?? []), fresh[i]]));
    return fresh;
  });
  const wanted = new Set(/** @type {Element[]} */ (elements));
  for (const child of Array.from(container.children)) if (!wanted.has(child)) child.remove();
  let place = container.firstElementChild;
  for (const element of elements) {
    if (element === place) place = place.nextElementSibling;
    else container.insertBefore(element, place);
  }
}

function layOut() {
  scroller.className = `${shown.alt ? "grid" : ""} ${look.fit ? (shown.alt ? "" : "wrap") : "pan"}`;
  const cellPerPx = byId("ruler").getBoundingClientRect().width / 100;
  const fitting = (scroller.clientWidth - 8) / shown.cols / cellPerPx;
  container.style.setProperty("--size", `${shown.alt && look.fit ? Math.min(fitting, look.size) : look.size}px`);
  byId("zoom").hidden = !shown.alt || fitting >= look.size;
  byId("zoom").textContent = look.fit ? "Zoom in" : "Fit";
  if (following) revealNewest();
  byId("newest").hidden = following || shown.alt;
  if (scroller.scrollHeight <= scroller.clientHeight) void loadOlder();
}

function revealNewest() {
  if (!shown.alt) scroller.scrollTop = scroller.scrollHeight;
  const cursor = container.querySelector(".cursor");
  if (cursor && (shown.alt || !look.fit)) {
    const [at, view] = [cursor.getBoundingClientRect(), scroller.getBoundingClientRect()];
    const margin = at.height;
    scroller.scrollTop += Math.min(at.top - margin - view.top, 0) + Math.max(at.bottom + margin - view.bottom, 0);
    scroller.scrollLeft += Math.min(at.left - margin - view.left, 0) + Math.max(at.right + margin - view.right, 0);
  }
  lastTop = scroller.scrollTop;
}

async function loadOlder() {
  const { run, from } = shown;
  if (loading || shown.alt || run !== latest.run || from <= latest.oldest) return;
  loading = true;
  try {
    const reply = await fetch(`${location.pathname}/history?before=${from}`, { signal: AbortSignal.timeout(15_000) });
    /** @type {{from: number, history: Row[]}} */
    const older = await reply.json();
    if (!reply.ok || shown.run !== run || shown.from !== from || endOf(older) !== from) return;
    const height = scroller.scrollHeight;
    shown = { ...shown, from: older.from, history: [...older.history, ...shown.history] };
    placeRows();
    scroller.scrollTop += scroller.scrollHeight - height;
    lastTop = scroller.scrollTop;
  } catch {
    // The next scroll tries again.
  } finally {
    loading = false;
  }
}

scroller.addEventListener("scroll", () => {
  const top = scroller.scrollTop;
  const atEnd = scroller.scrollHeight - scroller.clientHeight - top < AT_END_PX;
  if (atEnd && !following && !shown.alt) {
    following = true;
    requestDraw();
  } else if (!atEnd && top < lastTop) {
    following = false;
    byId("newest").hidden = shown.alt;
  }
  lastTop = top;
  if (!following && top < 2 * scroller.clientHeight) void loadOlder();
});
scroller.addEventListener("touchstart", () => (touching = !shown.alt), { passive: true });
for (const type of ["touchend", "touchcancel"]) {
  scroller.addEventListener(type, () => {
    touching = false;
    requestDraw();
  });
}
// Panning has the reader's eyes elsewhere than the cursor, until they type.
scroller.addEventListener("touchmove", () => (following &&= !shown.alt), { passive: true });
document.addEventListener("selectionchange", () => shown !== latest && requestDraw());
new ResizeObserver(layOut).observe(scroller);
byId("newest").addEventListener("click", jumpToNewest);
