// Turns a styled row into elements.
import { make } from "./dom.js";

const [BOLD, FAINT, ITALIC, INVERSE, HIDDEN, STRIKE, OVERLINE] = [1, 2, 4, 16, 32, 64, 128];
const UNDERLINES = ["", "solid", "double", "wavy", "dotted", "dashed"];
const RELATIVE_COLORS = CSS.supports("color", "oklch(from red l c h)");
const URL_PATTERN = /https?:\/\/[^\s<>"'`]*[^\s<>"'`.,;:!?)\]}]/g;
/** A row that only draws a line across, which is better cut than wrapped. */
const RULE_PATTERN = /^[\s\u2500-\u259f=_-]{40,}$/;

/** @param {number | string | undefined} color */
function cssColor(color) {
  return typeof color === "number" ? `var(--c${color})` : color;
}

/**
 * The colour for a span's text. Programs choose theirs for another theme than ours, so this keeps them legible.
 * @param {Span} span
 */
function inkOf({ f: ink, b: paper }) {
  if (paper === undefined) {
    const adjustable = typeof ink === "string" && RELATIVE_COLORS;
    return adjustable ? `oklch(from ${ink} clamp(var(--darkest), l, var(--lightest)) c h)` : cssColor(ink);
  }
  if (typeof paper === "string") {
    const [red, green, blue] = [1, 3, 5].map((at) => parseInt(paper.slice(at, at + 2), 16));
    return cssColor(ink) ?? (3 * red + 6 * green + blue > 1400 ? "#000" : "#fff");
  }
  if (paper === 0) return ink === undefined ? "#fff" : cssColor(ink);
  // The palette's other colours are all about as far from the ground, and so as near to each other.
  return typeof ink === "string" ? ink : "var(--ground)";
}

/** @param {Row} row */
function textOf(row) {
  return (row.s ?? []).map((span) => span.t).join("");
}

/**
 * @param {Span} span
 * @param {(Node | string)[]} content
 */
function styled(span, content) {
  const element = make("span", span.c ? "cursor" : "", ...content);
  const { style } = element;
  const has = (/** @type {number} */ bit) => ((span.a ?? 0) & bit) !== 0;
  let [color, background] = [inkOf(span), cssColor(span.b)];
  if (has(INVERSE)) [color, background] = [background ?? "var(--ground)", color ?? "var(--text)"];
  if (color) style.color = color;
  if (background) style.backgroundColor = background;
  if (has(BOLD)) style.fontWeight = "700";
  if (has(FAINT)) style.opacity = "0.65";
  if (has(ITALIC)) style.fontStyle = "italic";
  if (has(HIDDEN)) style.color = "transparent";
  style.textDecorationLine = [span.u && "underline", has(STRIKE) && "line-through", has(OVERLINE) && "overline"]
    .filter(Boolean)
    .join(" ");
  style.textDecorationStyle = UNDERLINES[span.u ?? 0] ?? "";
  if (span.n) {
    element.classList.add("cell");
    style.width = `${span.n}ch`;
  }
  return element;
}

/**
 * @param {string} url
 * @param {string} text
 */
function link(url, text) {
  if (!/^(https?:\/\/|mailto:)/i.test(url)) return text;
  return Object.assign(make("a", "", text), { href: url, target: "_blank", rel: "noopener noreferrer" });
}

/**
 * Cuts text that starts at offset in its line into links and the rest.
 * @param {string} text
 * @param {number} offset
 * @param {RegExpExecArray[]} urls those of the line
 */
function withLinks(text, offset, urls) {
  const parts = [];
  let done = 0;
  for (const { 0: url, index } of urls) {
    const [start, end] = [Math.max(index - offset, 0), Math.min(index + url.length - offset, text.length)];
    if (start >= end) continue;
    parts.push(text.slice(done, start), link(url, text.slice(start, end)));
    done = end;
  }
  return [...parts, text.slice(done)].filter(Boolean);
}

/**
 * Draws the rows of one line. They go together because an address may run over several.
 * @param {Row[]} rows
 */
export function drawLine(rows) {
  const text = rows.map(textOf).join("");
  const urls = [...text.matchAll(URL_PATTERN)];
  let offset = 0;
  return rows.map((row) => {
    const element = make("span", row.w ? "row continued" : RULE_PATTERN.test(text) ? "row rule" : "row");
    for (const span of row.s ?? []) {
      const content = span.l ? [link(span.l, span.t)] : withLinks(span.t, offset, urls);
      element.append(...(Object.keys(span).length > 1 ? [styled(span, content)] : content));
      offset += span.t.length;
    }
    if (!row.w) element.append("\n");
    return element;
  });
}

/**
 * Groups rows into lines.
 * @param {Row[]} rows
 */
export function linesOf(rows) {
  /** @type {Row[][]} */
  const lines = [];
  rows.forEach((row, i) => (i > 0 && rows[i - 1].w ? lines[lines.length - 1].push(row) : lines.push([row])));
  return lines;
}
