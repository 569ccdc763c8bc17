// Shows the history and the screen as ordinary text, and follows the newest line until the reader scrolls away.
import { byId } from "./dom.js";
import { drawLine, linesOf } from "./row.js";

/** How much history is kept while nobody looks at it. */
const KEPT_ROWS = 600;
/** How much the page holds while somebody does. */
const SHOWN_ROWS = 6000;
/** How many rows the server gives for one request. */
const PAGE_ROWS = 300;
const AT_END_PX = 24;
/** A full-screen program shrinks to the page's width only if its text stays this large. */
const LEGIBLE_PX = 11;
const GRID_PADDING_PX = 8;
const GRID_LINE_HEIGHT = 1.2;
const MIN_GRID_ROWS = 12;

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
let look = { size: 13, wrap: true };
/** Whether a full-screen program is shrunk to the page's width, however small that makes it. */
let overview = false;
let afterLayout = () => {};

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
 * @param {boolean} wrap long lines, rather than pan
 */
export function setLook(size, wrap) {
  look = { size, wrap };
  layOut();
}

/** @param {() => void} listener */
export function onLayout(listener) {
  afterLayout = listener;
}

export function sessionGrid() {
  return { cols: latest.cols, alt: latest.alt };
}

/** The width of a character, as a share of the text size. */
function cellWidth() {
  return byId("ruler").getBoundingClientRect().width / 100;
}

/** The terminal that would fill the page at the chosen text size. */
export function gridSize() {
  const cols = Math.floor((scroller.offsetWidth - GRID_PADDING_PX) / cellWidth() / look.size);
  const rows = Math.floor((byId("terminal").offsetHeight - GRID_PADDING_PX) / GRID_LINE_HEIGHT / look.size);
  return { cols, rows: Math.max(rows, MIN_GRID_ROWS) };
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
    shown.history.length < SHOWN_ROWS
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
  scroller.className = shown.alt ? "grid" : look.wrap ? "wrap" : "pan";
  const fitting = (scroller.offsetWidth - GRID_PADDING_PX) / shown.cols / cellWidth();
  const staysLegible = fitting >= Math.min(LEGIBLE_PX, look.size);
  const shrinks = shown.alt && (overview || staysLegible);
  container.style.setProperty("--size", `${shrinks ? Math.min(fitting, look.size) : look.size}px`);
  const zoom = byId("zoom");
  zoom.hidden = !shown.alt || staysLegible;
  zoom.ariaPressed = String(overview);
  afterLayout();
  if (following) revealNewest();
  byId("newest").hidden = following || shown.alt;
  if (scroller.scrollHeight <= scroller.clientHeight) void loadOlder();
}

function revealNewest() {
  if (!shown.alt) scroller.scrollTop = scroller.scrollHeight;
  const cursor = container.querySelector(".cursor");
  const view = scroller.getBoundingClientRect();
  if (cursor && (shown.alt || !look.wrap)) {
    const at = cursor.getBoundingClientRect();
    const margin = at.height;
    scroller.scrollTop += Math.min(at.top - margin - view.top, 0) + Math.max(at.bottom + margin - view.bottom, 0);
    scroller.scrollLeft += Math.min(at.left - margin - view.left, 0) + Math.max(at.right + margin - view.right, 0);
  } else if (shown.alt) {
    // A program that hides its cursor, as coding agents do, mostly takes input below all else.
    const written = Array.from(container.children).filter((row) => row.textContent?.trim());
    scroller.scrollTop += (written.at(-1)?.getBoundingClientRect().bottom ?? 0) + GRID_PADDING_PX - view.bottom;
  }
  lastTop = scroller.scrollTop;
}

/**
 * Gives take the rows that come before a row, unless the page has moved on meanwhile.
 * @param {number} before
 * @param {(page: {from: number, history: Row[]}) => void} take
 */
async function loadHistory(before, take) {
  if (loading) return;
  const { run, from } = shown;
  loading = true;
  try {
    const reply = await fetch(`${location.pathname}/history?before=${before}`, { signal: AbortSignal.timeout(15_000) });
    const page = await reply.json();
    if (reply.ok && shown.run === run && shown.from === from) take(page);
  } catch {
    // The next scroll tries again.
  } finally {
    loading = false;
  }
}

/**
 * Adds or drops rows at the top, and keeps the reader's place.
 * @param {number} from
 * @param {Row[]} history
 */
function changeTop(from, history) {
  const below = scroller.scrollHeight - scroller.scrollTop;
  shown = { ...shown, from, history };
  placeRows();
  scroller.scrollTop = scroller.scrollHeight - below;
  lastTop = scroller.scrollTop;
}

async function loadOlder() {
  const { run, from } = shown;
  if (shown.alt || run !== latest.run || from <= latest.oldest) return;
  await loadHistory(
    from,
    (older) => endOf(older) === from && changeTop(older.from, [...older.history, ...shown.history]),
  );
}

/** Says whether rows have come that the page lacks, so that its end is not the end. */
function isBehind() {
  return !shown.alt && shown.run === latest.run && endOf(latest) > endOf(shown) + shown.screen.length;
}

async function loadNewer() {
  const end = endOf(shown);
  const before = Math.min(Math.max(end, latest.oldest) + PAGE_ROWS, endOf(latest));
  await loadHistory(before, (newer) => {
    if (following || endOf(shown) !== end) return;
    if (newer.from > end) {
      const notice = { s: [{ t: `[${newer.from - end} rows are no longer kept]` }] };
      shown = { ...shown, from: newer.from - 1, history: [notice, ...newer.history], screen: [] };
      placeRows();
      scroller.scrollTop = 0;
      return;
    }
    shown = { ...shown, history: [...shown.history, ...newer.history.slice(end - newer.from)], screen: [] };
    placeRows();
    const excess = shown.history.length - (SHOWN_ROWS - KEPT_ROWS);
    if (excess > 0) changeTop(shown.from + excess, shown.history.slice(excess));
    requestDraw();
  });
}

scroller.addEventListener("scroll", () => {
  const top = scroller.scrollTop;
  const below = scroller.scrollHeight - scroller.clientHeight - top;
  const atEnd = below < AT_END_PX;
  if (atEnd && !following && !shown.alt && !isBehind()) {
    following = true;
    requestDraw();
  } else if (!atEnd && top < lastTop) {
    following = false;
    byId("newest").hidden = shown.alt;
  }
  lastTop = top;
  if (following) return;
  if (isBehind() && below < 2 * scroller.clientHeight) void loadNewer();
  if (top < 2 * scroller.clientHeight) void loadOlder();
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
byId("zoom").addEventListener("click", () => {
  overview = !overview;
  jumpToNewest();
});
