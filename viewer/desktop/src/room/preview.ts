// A session's screen in miniature.
import { get } from "../api";
import { ansiNames } from "../appearance";
import { fill, h } from "../dom";

interface Span {
  t: string;
  f?: number | string;
  b?: number | string;
  a?: number;
}

const shownRows = 9;
const [bold, faint, inverse, hidden] = [1, 2, 16, 32];
const color = (value: Span["f"]) => (typeof value === "number" ? `var(--${ansiNames[value]})` : value);

function styled({ t, f, b, a = 0 }: Span) {
  const span = h("span", "", a & hidden ? " ".repeat(t.length) : t);
  const [ink, paper] =
    a & inverse ? [color(b) ?? "var(--background)", color(f) ?? "var(--foreground)"] : [color(f), color(b)];
  Object.assign(span.style, {
    color: ink ?? "",
    backgroundColor: paper ?? "",
    fontWeight: a & bold ? "700" : "",
    opacity: a & faint ? "0.6" : "",
  });
  return span;
}

export async function drawPreview(element: HTMLElement, id: string) {
  const { rows } = await get<{ rows: { s?: Span[] }[] }>(`/sessions/${id}/preview`);
  const isFiller = ({ s = [] }: (typeof rows)[number]) => /^~?\s*$/.test(s.map((span) => span.t).join("")); // blank, or an editor's tilde
  const telling = rows.filter((row, i) => !isFiller(row) || !isFiller(rows[i + 1] ?? {}));
  fill(element, ...telling.slice(-shownRows).map(({ s = [] }) => h("div", "", ...s.map(styled))));
}
